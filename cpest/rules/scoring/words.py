"""How sentences speak of a table's examples and of its outcome."""

import re
from typing import NamedTuple

from cpest.model.outcome import Outcome

EVERYONE_ELSE = "everyone else"
IRREGULAR = {"person": "people", "child": "children", "man": "men", "woman": "women", "mouse": "mice"}


class Words(NamedTuple):
    """The words for one example and for many, and for the outcome.

    Attributes
    ----------
    had, who_had
        As in "17% left" and "half of those who left".
    chance
        As in "the probability of left = yes is 17%".
    """

    one: str
    many: str
    had: str
    who_had: str
    chance: str
    has_trials: bool = False

    @classmethod
    def of(cls, outcome: Outcome, has_counts: bool = False) -> "Words":
        """The words that a table gives by itself."""
        if outcome.has_trials:
            return cls.of_trials(*outcome.columns)
        return cls.of_text(outcome.text, has_counts)

    @classmethod
    def of_trials(cls, successes: str, trials: str) -> "Words":
        """The words for successes out of trials."""
        chance = f"the rate of {successes} out of {trials}"
        return cls("trial", trials, f"were {successes}", f"that were {successes}", chance, True)

    @classmethod
    def of_text(cls, outcome: str, has_counts: bool = False) -> "Words":
        """The words for an outcome such as "left = yes", or for "" where rules have several."""
        one, name = "case" if has_counts else "row", spoken(outcome) or "the outcome"
        return cls(one, f"{one}s", f"had {name}", f"with {name}", f"the probability of {name}")

    def called(self, row: str = "", had: str = "") -> "Words":
        """With the user's own word for a row, or its singular and plural, and for what happened.

        >>> Words.of_text("churn = yes").called("company", "cancelled")[:4]
        ('company', 'companies', 'cancelled', 'that cancelled')
        >>> Words.of_text("left = yes").called("employee", "left").chance
        'the probability that an employee left'
        >>> Words.of_text("sick = yes").called("sheep, sheep").counted(2)
        '2 sheep'
        """
        words = self
        one, _, many = (part.strip() for part in row.partition(","))
        if one and not self.has_trials:  # Sentences count the trials, and not the rows that hold them.
            words = words._replace(one=one, many=many or plural(one))
        if had := had.strip():
            words = words._replace(had=had, who_had=f"{'who' if words.many == 'people' else 'that'} {had}")
            if not words.has_trials:
                words = words._replace(chance=f"the probability that {with_article(words.one)} {had}")
        return words

    def counted(self, examples: float) -> str:
        return f"{examples:,.0f} {self.one if examples == 1 else self.many}"


def plural(noun: str) -> str:
    """The usual English plural. A noun that looks like one already stays.

    >>> [plural(noun) for noun in ("person", "batch", "survey", "customers", "business", "people")]
    ['people', 'batches', 'surveys', 'customers', 'businesses', 'people']
    """
    if noun in IRREGULAR.values() or re.search("[^isu]s$", noun):
        return noun
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return IRREGULAR.get(noun, noun + ("es" if noun.endswith(("s", "x", "z", "ch", "sh")) else "s"))


def with_article(noun: str) -> str:
    """A noun after "a" or "an".

    >>> [with_article(noun) for noun in ("order", "user", "upgrade", "hour", "house")]
    ['an order', 'a user', 'an upgrade', 'an hour', 'a house']
    """
    return f"{'an' if re.match('[aeio]|u[^aeiou]{2}|hour', noun, re.IGNORECASE) else 'a'} {noun}"


def spoken(outcome: str) -> str:
    """An outcome as it can stand after "had".

    >>> spoken("leaving date is not missing"), spoken("wage > 20")
    ('leaving date filled in', 'wage > 20')
    """
    return outcome.replace(" is not missing", " filled in").replace(" is missing", " empty")


def not_in_earlier(number: int) -> str:
    """The condition that a rule of an ordered list has without naming it.

    >>> not_in_earlier(2), not_in_earlier(5)
    ('not in group 1', 'not in groups 1 to 4')
    """
    return {2: "not in group 1", 3: "not in group 1 or 2"}.get(number, f"not in groups 1 to {number - 1}")
