"""The ways to write yes and no, and the words that give no answer, such as "unknown"."""

import re
from collections.abc import Collection, Iterable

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
YES, NO = {"yes", "y", "true", "1", "ja", "oui"}, {"no", "n", "false", "0", "nein", "non"}


def truth_of(word: str) -> bool | None:
    """Whether a word says yes or no, or None if neither."""
    return True if word.lower() in YES else False if word.lower() in NO else None


def are_yes_and_no(words: Iterable[str]) -> bool:
    """Whether some of the words say yes, some no, and none anything else."""
    return set(map(truth_of, words)) == {True, False}


def non_answers(words: Collection[str]) -> tuple[str, ...]:
    """Those of a column's words that stand for "not known", if at least two others do not.

    >>> non_answers(["yes", "no", "Unknown", "pending"]), non_answers(["paid", "lost", "pending"])
    (('Unknown', 'pending'), ())
    """
    answers = [word for word in words if not UNKNOWN.fullmatch(word)]
    plain_answers = [word for word in answers if not UNKNOWN_BESIDE_YES_AND_NO.fullmatch(word)]
    if are_yes_and_no(plain_answers):
        answers = plain_answers
    return tuple(sorted({*words} - {*answers})) if len(answers) > 1 else ()
