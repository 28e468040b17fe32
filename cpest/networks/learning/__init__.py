"""A network's tables learnt from rows: EM, the sampler and missing values."""
