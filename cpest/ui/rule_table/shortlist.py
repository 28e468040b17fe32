"""The shortlist in words, and as rows of the interval plot."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints, ratio
from cpest.common.errors import counted, quoted
from cpest.common.notes import of_kind, warnings_in
from cpest.common.wording import number, percent, rough_percent
from cpest.estimation.methods import METHODS
from cpest.rules.assessment.ranking import AssessedRules, Ranking
from cpest.ui.common.rule_list import Row, RuleList, probability
from cpest.ui.rule_table.listing import Listing
from cpest.ui.shell.blocks import Blocks, Notice, Text, small

VERY_LIKELY_UP_TO = 0.1  # With a larger accepted share of false rules, the shortlist is only "likely" right.
MOST_FOLDED = 20  # Of the rules that are folded under one, this many are spelt out.
MOST_CLASSES = 3  # The base rates of so many classes are named.
MUCH_MORE_NOISE = 0.05  # A class whose ceiling on η is this far above the shared one is named.
# The kinds of note that stand beside the result even where they are no warnings.
BESIDE = ("outdated", "groups", "counts", "giveaway", "coding", "baskets")


def chance_text(chance: float) -> str:
    """A posterior chance as a percentage. One that rounds to 1 is still no certainty."""
    return percent(0.9999 if chance == 1 else chance)


def summary(listing: Listing) -> Blocks:
    """How many rules are on the shortlist, how the threshold stands to the base rate, and on what evidence."""
    sentences = [
        _base_rates(listing),
        listing.assessed.assessment.notes[0],
        *of_kind(listing.assessed.notes, "ordered"),
    ]
    if noise := listing.paper.rates[0].max():
        sentences.append(f"Corrected for up to {percent(noise)} of wrong labels.")
    return [Text(_sentence(listing), "lead"), Text(" ".join(filter(None, sentences)))]


def _sentence(listing: Listing) -> str:
    ranking, filters = listing.ranking, listing.filters
    size, passing = int(ranking.shortlisted.sum()), int(ranking.passes.sum())
    if not passing:
        return "No rule passes the filters."
    among = counted(passing, "rule")
    if filters.only_class:
        among += f" for {quoted(filters.only_class)}"
    if filters.use_paper:
        among += " left by the filters"
    if np.isnan(ranking.chance[ranking.passes]).all():
        return f"Nothing says how far to trust the {among}: the counts are weights, not examples."

    likely = "very likely" if ranking.false_share <= VERY_LIKELY_UP_TO else "likely"
    claim = f"{likely} right more than {percent(ranking.threshold)} of the time."
    if not size:
        return f"None of {among} is {claim}"
    return f"{size:,} of {among} {'is' if size == 1 else 'are'} {claim}"


def _base_rates(listing: Listing) -> str:
    """Name the base rate where no rule reaches the threshold, or where a guess would reach it too."""
    ranking, prior = listing.ranking, listing.assessed.analysis.prior
    any_listed = ranking.shortlisted.any()
    rules = ranking.shortlisted & (prior >= ranking.threshold) if any_listed else ranking.passes
    if not rules.any():
        return ""
    rates = pd.Series(prior[rules]).groupby(listing.assessed.classes[rules], sort=False).mean()
    named = [rough_percent(rate) + (f" for {quoted(name)}" if name else "") for name, rate in rates.items()]
    words = ", ".join(named[:MOST_CLASSES]) + (", and so on" if len(named) > MOST_CLASSES else "")
    if any_listed:
        return f"The base rate is {words}, so a mere guess reaches this threshold too."
    return f"The base rate is {words}."


def warnings(assessed: AssessedRules, overrides: list[str]) -> Blocks:
    """Where the figures in use are not the file's own, or may be too sure."""
    sentences = [*overrides, *_beside(assessed.notes)]
    return [Notice("\n".join(sentences), "warning")] if sentences else []


def _beside(notes: list[str]) -> list[str]:
    return list(dict.fromkeys([*warnings_in(notes), *(note for kind in BESIDE for note in of_kind(notes, kind))]))


def remarks(listing: Listing) -> Text:
    """Everything else that was done to the files and their figures."""
    notes = listing.assessed.notes
    shown = [listing.assessed.assessment.notes[0], *_beside(notes), *of_kind(notes, "ordered")]
    others = [note for note in notes if note not in shown]
    return small(" ".join(filter(None, [listing.loaded.origin, *others, listing.loaded.file.credit])))


def on_noise(ranking: Ranking) -> Text:
    """How large η can be, and what that does to the shortlist."""
    assessed = ranking.assessed
    ceiling, most = assessed.evidence.ceiling, assessed.most_noise
    if ceiling is None or most is None or ranking.stays is None:
        if assessed.counted:
            return small("This data gives no ceiling on η.")
        return small("The training data would show how large η can be.")
    sentences = [f"The data allows η up to about {ceiling.shared.estimate:.2f}, and at most {most:.2f}."]
    if ceiling.upper > most + MUCH_MORE_NOISE:
        worst = ceiling.by_class["upper"].idxmax()
        sentences.append(f"Where {quoted(worst)} is predicted, it could be as high as {ceiling.upper:.2f}.")
    if assessed.analysis.rates[0].max() > most:
        sentences.append("The η in use is above that, so the estimates are overcorrected.")
    if ranking.shortlisted.any():
        staying = f"{ranking.stays.sum():,} of {ranking.shortlisted.sum():,}"
        sentences.append(f"On the shortlist all the way from η = 0 to {most:.2f}: {staying}.")
    return small(" ".join(sentences))


def rule_list(listing: Listing, rules: Ints, in_full: bool, buttons: bool = True) -> RuleList:
    """The interval plot of some rules. `in_full` adds their test counts, lift, chance and the paper's estimate."""
    ranking, assessed, table = listing.ranking, listing.assessed, listing.paper.table
    columns = ["Assessed" if listing.is_assessed(listing.ordered) else "From counts"]
    cells: list[list[str]] = [[] for _ in rules]
    if in_full:
        columns += [f"Chance above {number(ranking.threshold, 3)}", METHODS[listing.method].label.partition(" (")[0]]
        paper = listing.paper.take(rules).estimate(listing.method).value
        cells = [
            [chance_text(ranking.chance[rule]), probability(value)] for rule, value in zip(rules, paper, strict=True)
        ]
    rows = [
        Row(
            text,
            assessed.assessment.estimate[rule],
            lower,
            upper,
            facts=_facts(listing, rule, text, in_full),
            badge=_badge(ranking, rule, in_full),
            chosen=ranking.shortlisted[rule],
            observed=float(ratio(table.r[rule], table.n[rule], np.nan)),
            prior=assessed.analysis.prior[rule],
            cells=further,
            number=rule + 1 if buttons else None,
            folded=_folded(listing, rule),
            folded_count=len(ranking.folded_under(rule)),
        )
        for rule, text, lower, upper, further in zip(
            rules, titles(listing, rules, not buttons), *assessed.interval(rules), cells, strict=True
        )
    ]
    key = "95% interval", "training", "base rate"
    return RuleList(rows, "Probability of being right", columns, key, ranking.threshold)


def titles(listing: Listing, rules: Ints, numbered: bool = True) -> list[str]:
    """Some rules' texts. One that has none goes by its number."""
    texts = zip(rules + 1, listing.loaded.texts(rules), strict=True)
    form = "#{place}: {text}" if numbered else "{text}"
    return [form.format(place=place, text=text) if text else f"Rule {place}" for place, text in texts]


def _facts(listing: Listing, rule: int, text: str, in_full: bool) -> list[str]:
    facts, name = [], listing.prediction(rule)
    if name and not text.endswith(f"=> {name}"):
        facts.append(f"→ {name}")
    if in_full:
        facts.append(f"training {listing.counts(rule)}")
        if tested := listing.counts(rule, "test_r", "test_n"):
            facts.append(f"test {tested}")
    else:
        facts.append(listing.counts(rule).replace(" of ", "/"))
    if in_full or listing.order == "lift":
        facts.append(f"lift {number(listing.assessed.lift[rule], 2)}")
    return facts


def _badge(ranking: Ranking, rule: int, in_full: bool) -> str:
    if not ranking.shortlisted[rule]:
        return ""
    if ranking.stays is not None and not ranking.stays[rule]:
        return "✓ depending on label noise"
    if ranking.assessed.most_noise is not None and in_full:
        return f"✓ Shortlist for η 0–{ranking.assessed.most_noise:.2f}"
    return "✓ Shortlist" if in_full else "✓"


def _folded(listing: Listing, rule: int) -> list[str]:
    others = listing.ranking.folded_under(rule)[:MOST_FOLDED]
    lines = []
    for other, title in zip(others, titles(listing, others), strict=True):
        estimate = probability(listing.assessed.assessment.estimate[other])
        tick = "✓ " if listing.ranking.shortlisted[other] else ""
        lines.append(f"{tick}{title} ({listing.counts(other)}, estimate {estimate})")
    return lines


def left_out(listing: Listing) -> Blocks:
    """What the list leaves out."""
    sentences, passing, total = [], len(listing.ordered), len(listing.paper)
    if passing < total:
        sentences.append(f"{passing:,} of {total:,} rules pass the filters, and the shortlist is drawn from those.")
    if folded := passing - len(listing.listed):
        sentences.append(f"Folded under a better rule on nearly the same rows: {folded:,}.")
    sentences += listing.ranking.folding_notes()
    return [small(" ".join(sentences))] if sentences else []
