"""The figures in Cussens' paper. Its rules were learnt by Golem, and its Proteins and Drugs are other data sets."""

import pandas as pd

DOMAINS = ["Proteins", "Drugs", "KRK 5%", "KRK 10%", "KRK 20%"]

ERRORS = pd.DataFrame(  # Tables 3 and 4.
    {
        "pseudo-bayes": [0.07491, 0.003204, 0.008125, 0.06796, 0.03464],
        "unit": [0.07633, 0.003162, 0.009758, 0.06458, 0.03538],
        "sqrt": [0.06038, 0.007079, 0.007813, 0.06062, 0.02718],
        "laplace": [0.07040, 0.003883, 0.009920, 0.04324, 0.03300],
        "frequency": [0.08269, 0.002808, 0.010876, 0.07400, 0.04982],
        "m": [0.02703, 0.002808, 0.008545, 0.06144, 0.01884],
        "best m": [114, 0, 4, 3, 10],
        "domain": [0.02610, 0.004251, 0.3327, 0.04216, 0.02831],
        "best D": [100_000, 1743, 998, 1000, 1001],
    },
    index=DOMAINS,
)

# Table 5, for the three KRK sets together: in each bin of significance, squared errors above and at most t².
ABOVE = {
    "pseudo-bayes": [21, 19, 24, 15, 4, 0, 1, 1],
    "unit": [15, 18, 25, 13, 4, 1, 1, 0],
    "sqrt": [31, 37, 23, 17, 6, 0, 0, 0],
    "m": [11, 29, 23, 14, 5, 0, 0, 0],
}
WITHIN = {
    "pseudo-bayes": [2, 0, 0, 3, 2, 1, 1, 0],
    "unit": [1, 1, 0, 2, 4, 1, 0, 0],
    "sqrt": [2, 4, 0, 4, 3, 0, 0, 0],
    "m": [0, 3, 2, 6, 2, 0, 0, 0],
}
