"""The answer in words, and as rows of the interval plot."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints, ratio
from cpest.common.errors import counted, quoted
from cpest.common.notes import of_kind
from cpest.common.wording import number, percent
from cpest.rules.assessment.combine import TRUE_LABELS
from cpest.rules.estimation.methods import METHODS
from cpest.ui.rule_table.answer import Answer, Assessed
from cpest.ui.rule_table.rows import MOST_FOLDED, Header, Row, probability
from cpest.ui.shell.blocks import Blocks, Heading, Notice, Table, Text, small

VERY_LIKELY_UP_TO = 0.1  # With a larger accepted share of false rules, the shortlist is only "likely" right.
HANDOUT_ROWS = 200


def sentence(answer: Answer) -> Text:
    """How many rules are on the shortlist."""
    question, size, passing = answer.question, int(answer.shortlisted.sum()), int(answer.passes.sum())
    if not passing:
        return Text("No rule passes the filters.", "lead")
    among = counted(passing, "rule")
    if question.only_class:
        among += f" for {quoted(question.only_class)}"
    if question.least_estimate or question.least_significance:
        among += " left by the filters"
    if np.isnan(answer.chance[answer.passes]).all():
        return Text(f"Nothing says how far to trust the {among}: the counts are weights, not examples.", "lead")

    likely = "very likely" if question.false_share <= VERY_LIKELY_UP_TO else "likely"
    claim = f"{likely} right more than {percent(question.threshold)} of the time."
    if not size:
        return Text(f"None of {among} is {claim}", "lead")
    return Text(f"{size:,} of {among} {'is' if size == 1 else 'are'} {claim}", "lead")


def basis(answer: Answer) -> Blocks:
    """Which evidence was used, and what would improve it."""
    advice, *_ = answer.assessed.assessment.notes
    return [Text(advice)]


def remarks(assessed: Assessed) -> list[str]:
    """Everything else that was done to the files and their figures."""
    on_assessment = [note for note in assessed.assessment.notes[1:] if note != TRUE_LABELS]  # That stands beside η.
    on_reading = [note for note in assessed.loaded.rules.notes if not of_kind([note], "recount")]
    return [*on_assessment, *assessed.evidence.notes, *assessed.base.notes(), *on_reading]


def warnings(assessed: Assessed, overrides: list[str]) -> Blocks:
    """Where the figures in use are not the file's own."""
    differences = of_kind(assessed.loaded.rules.notes, "recount")
    if not overrides and not differences:
        return []
    return [Notice(" ".join([*overrides, *differences]), "warning")]


def on_noise(answer: Answer) -> Text:
    """How large η can be, and what that does to the shortlist."""
    ceiling, most = answer.assessed.evidence.ceiling, answer.assessed.most_noise
    if ceiling is None or most is None or answer.stays is None:
        if answer.assessed.loaded.counted:
            return small(f"This data gives no ceiling on η. {TRUE_LABELS}")
        return small(f"The training data would show how large η can be. {TRUE_LABELS}")
    sentences = [f"The data allows η up to about {ceiling.shared.estimate:.2f}, and at most {most:.2f}."]
    if answer.rules.rates[0].max() > most:
        sentences.append("The η in use is above that, so the estimates are overcorrected.")
    if answer.shortlisted.any():
        staying = f"{answer.stays.sum():,} of {answer.shortlisted.sum():,}"
        sentences.append(f"On the shortlist all the way from η = 0 to {most:.2f}: {staying}.")
    return small(" ".join([*sentences, TRUE_LABELS]))


def header(answer: Answer) -> Header:
    return Header(answer.question.threshold, METHODS[answer.method].label.partition(" (")[0])


def rows(answer: Answer, rules: Ints, numbered: bool = False) -> list[Row]:
    """A row of the plot for each of these rules."""
    assessed, table = answer.assessed, answer.rules.table.take(rules)
    assessment = assessed.assessment.take(rules)
    lower, upper = assessment.interval()
    paper = answer.rules.take(rules).estimate(answer.method).value
    frequency = ratio(table.r, table.n, np.nan)
    texts = _titles(assessed, rules, numbered)
    return [
        Row(
            text=texts[place],
            facts=_facts(answer, rule, texts[place]),
            badge=_badge(answer, rule),
            estimate=assessment.estimate[place],
            lower=lower[place],
            upper=upper[place],
            chance=answer.chance[rule],
            frequency=frequency[place],
            prior=assessed.base.prior[rule],
            threshold=answer.question.threshold,
            paper_estimate=paper[place],
            folded=_folded(answer, rule),
            folded_count=len(answer.folded_under(rule)),
        )
        for place, rule in enumerate(rules)
    ]


def _titles(assessed: Assessed, rules: Ints, numbered: bool) -> list[str]:
    titles = []
    for rule, text in zip(rules, assessed.texts(rules), strict=True):
        if not text:
            titles.append(f"Rule {rule + 1}")
        else:
            titles.append(f"#{rule + 1}: {text}" if numbered else text)
    return titles


def _counts(answer: Answer, rule: int, right: str, covered: str) -> str:
    """Such as "18 of 20"; empty where the table lacks the count."""
    row = answer.rules.table.take(np.array([rule]))
    r, n = row.column(right)[0], row.column(covered)[0]
    return "" if np.isnan(r + n) else f"{number(r)} of {number(n)}"


def _facts(answer: Answer, rule: int, text: str) -> list[str]:
    assessed, facts = answer.assessed, []
    name = assessed.loaded.prediction(rule)
    if name and not text.endswith(f"=> {name}"):
        facts.append(f"→ {name}")
    facts.append(f"training {_counts(answer, rule, 'r', 'n')}")
    if tested := _counts(answer, rule, "test_r", "test_n"):
        facts.append(f"test {tested}")
    facts.append(f"lift {number(assessed.lift[rule], 2)}")
    return facts


def _badge(answer: Answer, rule: int) -> str:
    if not answer.shortlisted[rule]:
        return ""
    if answer.stays is None:
        return "Shortlist"
    if answer.stays[rule]:
        return f"Shortlist for η 0–{answer.assessed.most_noise:.2f}"
    return "Shortlist, depending on η"


def _folded(answer: Answer, rule: int) -> list[str]:
    others = answer.folded_under(rule)[:MOST_FOLDED]
    lines = []
    for other, title in zip(others, _titles(answer.assessed, others, numbered=True), strict=True):
        estimate = probability(answer.assessed.assessment.estimate[other])
        tick = "✓ " if answer.shortlisted[other] else ""
        lines.append(f"{tick}{title} ({_counts(answer, other, 'r', 'n')}, assessed {estimate})")
    return lines


def under_the_list(answer: Answer) -> Text:
    """What the list leaves out, and how to use it."""
    sentences, passing, total = [], len(answer.ordered), len(answer.rules)
    if passing < total:
        sentences.append(f"{passing:,} of {total:,} rules pass the filters, and the shortlist is drawn from those.")
    if folded := passing - len(answer.listed):
        sentences.append(f"Folded under a better rule on nearly the same rows: {folded:,}.")
    if answer.assessed.loaded.counted and len(answer.compared) < passing:
        sentences.append(f"The table is large, so only its best {len(answer.compared):,} were compared for folding.")
    sentences.append("A rule's number opens its densities. Lift is the assessed estimate over P(C).")
    return small(" ".join(sentences))


def for_a_manager(answer: Answer) -> Blocks:
    """The handout's first section: the shortlist, in words that need no statistics."""
    blocks: Blocks = [Heading("The shortlist"), sentence(answer)]
    rules = answer.listed[answer.shortlisted[answer.listed]]
    if not len(rules):
        return [*blocks, *basis(answer)]
    share = percent(answer.question.false_share)
    explanation = (
        "A rule usually looks better on the cases that it was found in than it will on new ones. The table says what "
        "to expect on new cases, and the range that we are 95% sure of. The list is cut so that no more than "
        f"{share} of its rules are expected to fall short."
    )
    blocks += [
        Text(explanation),
        *basis(answer),
        Table(_manager_table(answer, rules[:HANDOUT_ROWS]), wordy=["Predicts"]),
    ]
    if noise := answer.rules.rates[0][rules].max():
        assumption = f"up to {percent(noise)} of the recorded outcomes are taken to be mistakes"
        blocks.append(Text(f"These figures are for the true outcome: {assumption}. The records will look worse."))
    if len(rules) > HANDOUT_ROWS:
        blocks.append(small(f"These are the first {HANDOUT_ROWS} of {len(rules):,}."))
    if repeats := int(answer.shortlisted.sum()) - len(rules):
        blocks.append(small(f"Left out, because they pick nearly the same cases as a rule above: {repeats:,}."))
    return blocks


def _manager_table(answer: Answer, rules: Ints) -> pd.DataFrame:
    def whole_percent(share: float) -> str:
        return "over 99%" if 0.99 < share < 1 else f"{share:.0%}"

    assessment = answer.assessed.assessment.take(rules)
    ranges = zip(*assessment.interval(), strict=True)
    table = pd.DataFrame(
        {
            "Rule": _titles(answer.assessed, rules, numbered=True),
            "Predicts": [answer.assessed.loaded.prediction(rule) for rule in rules],
            "Expected to be right": [whole_percent(share) for share in assessment.estimate],
            "Range": [f"{whole_percent(low)} to {whole_percent(high)}" for low, high in ranges],
            "Right in training": [_counts(answer, rule, "r", "n") for rule in rules],
            "Right in a test": [_counts(answer, rule, "test_r", "test_n") for rule in rules],
        }
    )
    return table.loc[:, (table != "").any()]
