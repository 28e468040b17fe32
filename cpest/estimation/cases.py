"""The edge cases of estimation, and what the user is told of each."""

from enum import IntEnum


class Case(IntEnum):
    ORDINARY = 0
    NO_POSTERIOR = 1
    NO_COVER = 2
    DISCARDED = 3
    NOTHING = 4
    IMPROPER = 5
    CERTAIN = 6
    AT_PRIOR = 7
    PILED_UP = 8


NOTES = {
    Case.ORDINARY: "",
    Case.NO_POSTERIOR: "This method has no posterior, so no significance or interval.",
    Case.NO_COVER: "The rule covers nothing, so the estimate is the prior mean.",
    Case.DISCARDED: "Winkler's model discards this rule's evidence, because r/n is not between ψ and 1 − φ. "
    "It falls back on the prior.",
    Case.NOTHING: "No evidence is left (n = 0, or Winkler's model discards it) and n₀ = 0, so the estimate is P(C), "
    "with significance 0.",
    Case.IMPROPER: "With noise and n₀ = 0 the exact model has no proper posterior: "
    "the estimate is the corrected frequency, with no significance or interval.",
    Case.CERTAIN: "The paper's anomaly: n₀ = 0 and no counter-example make the estimate certain, however small n is. "
    "Do not trust this significance of 1.",
    Case.AT_PRIOR: "The paper's anomaly: the frequency equals P(C), so n₀ is infinite and the estimate certain, "
    "however small n is. Do not trust this significance of 1.",
    Case.PILED_UP: "Close to the paper's anomaly: a very small n₀ piles the posterior up at 0 or 1, "
    "so the significance may flatter the rule.",
}
NO_COVER_OR_POSTERIOR = f"{NOTES[Case.NO_COVER]} {NOTES[Case.NO_POSTERIOR]}"
