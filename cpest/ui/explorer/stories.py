"""The stories that the Explorer starts from. Their numbers are made up. A new one is one more entry."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Story:
    """A rule in words, and the settings that go with it.

    The sentence above the chart begins "<rule> was right on 18 of 20 <example>s". `context` says what C and A are.
    """

    title: str
    rule: str = "A rule"
    example: str = "example"
    context: str = "The rule says: if A, then C. P(C) is how common C is among all examples."
    settings: dict[str, str] = field(default_factory=dict)


STORIES = {
    "spam": Story(
        title="A spam rule",
        rule="A spam rule",
        example="message",
        context="If it says “free prize” (A), it is spam (C). P(C) is the share of all mail that is spam.",
    ),
    "symptom": Story(
        title="Three out of three",
        rule="A doctor's hunch",
        example="patient",
        context="This rash (A) means a rare allergy (C). P(C) is the share of all patients who have it.",
        settings={"r": "3", "n": "3", "prior": "0.05"},
    ),
    "reviews": Story(
        title="Careless labels",
        rule="A rule for fake reviews",
        example="review",
        context="A day-old account (A) means a fake (C). But whoever labelled the reviews got some wrong.",
        settings={"r": "40", "n": "50", "prior": "0.2", "noise": "0.1"},
    ),
    "factory": Story(
        title="Plenty of data",
        rule="A factory's alarm",
        example="part",
        context="A part that rattles (A) is faulty (C). P(C) is the share of all parts that are faulty.",
        settings={"r": "310", "n": "500", "prior": "0.1"},
    ),
    "any": Story(title="Any rule"),
}
