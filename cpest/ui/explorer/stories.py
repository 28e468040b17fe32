"""The stories that the Explorer starts from. Their numbers are made up. A new one is one more entry."""

from dataclasses import dataclass, field

from cpest.common import parameters as p


@dataclass(frozen=True)
class Story:
    """A rule in words, and the settings that go with it.

    The sentence above the chart begins "<rule> was right on 18 of 20 <example>s". `context` says what C and A are.
    With a second rate it begins with `pair`, whose gaps take the counts. `counts` labels the sliders of r and n.
    """

    title: str
    rule: str = "A rule"
    example: str = "example"
    context: str = "The rule says: if A, then C. P(C) is how common C is among all examples."
    pair: str = "B was right on {b}, and A, the pinned rule, on {a}"
    counts: tuple[str, str] = (p.R.label, p.N.label)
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
    "versions": Story(
        title="Two versions of a page",
        rule="Version B",
        example="visitor",
        context="Each visitor saw one version. P(C) is the share that usually signs up.",
        pair="With version B, {b} signed up, and with version A, {a}",
        counts=("r: signed up", "n: visitors"),
        settings={"r": "31", "n": "140", "prior": "0.2", "r_a": "18", "n_a": "120"},
    ),
    "any": Story(title="Any rule"),
}
