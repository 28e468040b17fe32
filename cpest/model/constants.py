"""Every tuned constant of the model and of the search for groups, with where it came from.

"Fitted" ones minimise the squared error and the log score on fresh rows, for learnt rules, random questions, whole
rows and single values, on the tuning tables of `benchmarks/public_tables.py` and on games like those of
`benchmarks/games.py`; they were then rounded. "Tried" ones were the best of a few values on the same tables. "Judged"
ones say what users would expect, and no score could choose them. The rest is fitted on the user's own table.
"""

# Columns.
MOST_WORDS = 30  # Judged. With more, a column's words get no feature each, and learn from their siblings.
GIVEAWAY_SHARE = 0.75  # Judged. A column that alone explains this share of the outcome's variance gives it away,
GIVEAWAY_PURITY = 0.99  # and so does one with a part this pure that holds half of the rarer class.

# The stack.
KNOTS = (0, 0.04, 0.15, 0.35, 0.65, 0.85, 0.96, 1)  # Tried. The ranks at which a number's effect may bend,
BEND = 0.4  # and the prior size of a bend, beside that of the straight line.
COEFFICIENT_VARIANCE = 0.5  # Tried. Where the search for a column's own prior variance starts.
BOOSTING = {"learning_rate": 0.2, "max_depth": 4, "min_samples_leaf": 5, "max_features": 0.5, "l2_regularization": 1}
"""Tried, for 1,000 examples. The depth grows by one with ten times as many."""
FOREST_LEAF = 2  # Tried. The least leaf for 1,000 examples.
STACK_WEIGHTS = (0.5, 0.15, 0.4)  # Tried. The centre of the weights of the additive model, boosting and the forest,
STACK_SCALE = 0.14  # and the scale of their Cauchy priors.

# The prior of a set of rows.
DONORS = 400  # Tried. The weights by which rows are drawn for editing leave N rows worth about 1/(1/N + 1/400).
EDITED_ROWS = 45  # Fitted. What the edited rows count for, beside the matching ones, in saying who is in the set.
IMPOSSIBLE_EDITS = 0.3  # Tried. That is divided by 1 + 0.3·(R²)²·z² where they disagree, as edits to a game can.
MISFIT = 0.007  # Fitted. The variance of a set's true log odds about the stack's,
UNFOUND_INTERACTION = 0.1  # plus this share of the interaction that was found, and four times it for a whole row,
DISAGREEMENT = 0.14  # plus this share of the squared distance between the stack and its additive member.
MISFIT_CHANCES = {1: 0.925, 6: 0.07, 36: 0.005}  # Fitted. Now and then the misfit is a multiple of that.
SIBLING_WIDENING = 2  # Fitted. Values differ by more than their fitted spread, as they are not quite beta.
OUTLIERS = 0.01  # Fitted. The chance that a value is unlike its siblings, so that the guard is its prior.
GROUP_KINDS = 0.75  # Fitted. A set of g groups that are alike by ρ has a further dispersion of 0.75·ρ/(g + 1).
GUARD = (0.05, 6)  # Fitted. The chance that the model says little of a set is 0.05·(R²)⁶.
EXACT = (2, 10, 6)  # Tried. The odds that a set always has the outcome are 2·(R²)¹⁰·μ⁶, and likewise for never.
PRIOR_CAP = 0.6  # Fitted. The prior's variance is at most this share of a small set's sampling variance.
EXTRAPOLATION = 0.25  # Judged. Of the log odds one range beyond the table's, even if the column has no effect within.

CONFIDENT_SHARE = 0.4  # Tried on noisy KRK. The share of a class whose error rate bounds its noise.

# The search for groups.
BUDGETS = (0.04, 0.07, 0.1, 0.15, 0.2, 0.25)  # Judged. The shares of the rows that a user might act on.
CONDITION_COST = (0.003, 0.06)  # Tried. A condition must add this share of the model's gain, and of a standard error.
NEIGHBOURS = 50  # Tried. A recombined row takes half of its columns from one of so many nearest rows.
