"""Words that give no answer, such as "unknown". They describe a row, but say nothing of its outcome."""

import re
from collections.abc import Collection

UNKNOWN = re.compile(
    r"\W*(unknown|unk|missing|undisclosed|unspecified|no (answer|response|data|information)|keine angabe|unbekannt"
    r"|not (known|stated|given|recorded|reported|specified|available|answered|asked)|(don['’]?t|do not) know(\W.*)?"
    r"|prefer not to \w+|(refused|declined) to \w+|\\N)\W*",
    re.IGNORECASE,
)
# Elsewhere these may be what happened: a loan is refused, and an order is pending.
UNKNOWN_BESIDE_YES_AND_NO = re.compile(
    r"refused|declined|pending|tb[acd]|dk|k\. ?a\.?|not (sure|applicable)|unsure|-\d+|9+|9+[78]", re.IGNORECASE
)
YES_AND_NO = [{"yes", "no"}, {"y", "n"}, {"true", "false"}, {"1", "0"}, {"ja", "nein"}, {"oui", "non"}]


def non_answers(words: Collection[str]) -> tuple[str, ...]:
    """Those of a column's words that stand for "not known", if at least two others do not.

    >>> non_answers(["yes", "no", "Unknown", "pending"]), non_answers(["paid", "lost", "pending"])
    (('Unknown', 'pending'), ())
    """
    answers = [word for word in words if not UNKNOWN.fullmatch(word)]
    plain_answers = [word for word in answers if not UNKNOWN_BESIDE_YES_AND_NO.fullmatch(word)]
    if {word.lower() for word in plain_answers} in YES_AND_NO:
        answers = plain_answers
    return tuple(sorted({*words} - {*answers})) if len(answers) > 1 else ()
