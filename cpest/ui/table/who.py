"""Who?: the groups in which the outcome is most or least probable, in words for someone who knows no statistics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common.wording import between, percent_beside, rough_percent
from cpest.plot import theme
from cpest.rules.scoring.headline import headline, promise
from cpest.rules.scoring.words import EVERYONE_ELSE, Words
from cpest.ui.common.rule_list import Row, RuleList
from cpest.ui.shell.blocks import Blocks, Text, small


def title(words: Words, what: str) -> str:
    """A handout's title.

    >>> title(Words.of_text("left = yes").called("person", "left"), "the most likely groups")
    'People who left: the most likely groups'
    """
    return f"{words.many[0].upper()}{words.many[1:]} {words.who_had}: {what}"


def group_row(rule: pd.Series, number: int, conditions: Sequence[str], facts: Sequence[str]) -> Row:
    """A rule as a row of the list: a numbered group with its conditions in words, or everyone else."""
    figures = rule["estimate"], rule["lower"], rule["upper"]
    if conditions[0] == EVERYONE_ELSE:
        return Row("Everyone in none of the groups", *figures, facts, chosen=False, chips=conditions[1:])
    return Row("", *figures, facts, f"Group {number}", chips=conditions)


def group_list(rows: Sequence[Row], columns: Sequence[str], delivered: str = "") -> RuleList:
    """The list in per cent, on an axis that ends soon after its highest mark."""
    highest = np.nanmax([(row.estimate, row.upper, row.observed) for row in rows])
    key = f"{columns[0].lower()}, with its 95% range", delivered, ""
    show = percent_beside(min(row.upper - row.lower for row in rows))
    return RuleList(rows, "", columns, key, high=theme.share_axis_end(highest), show=show)


def heading(words: Words) -> str:
    """What the list's figures are."""
    return "Rate" if words.has_trials else "Probability"


def groups(rules: pd.DataFrame, words: Words, is_noisy: bool) -> Blocks:
    """The headline, the list, and how to read it."""
    first, lead = rules.iloc[0], Text(headline(rules, words), "lead")
    if len(rules) == 1:
        estimate = percent_beside(first["upper"] - first["lower"])(first["estimate"])
        likely = between(first["lower"], first["upper"])
        text = f"Among new {words.many}, expect {estimate} {words.who_had}, and probably {likely}."
        return [lead, Text(f"{text} More rows, or other columns, might show a difference.")]

    rows = []
    for number, ((_, rule), conditions) in enumerate(zip(rules.iterrows(), rules.attrs["in_words"], strict=True), 1):
        facts = [f"{rule['r']:,.0f} of {words.counted(rule['n'])} {words.had}"]
        if number < len(rules) and rule["n_alone"] > rule["n"]:
            alone = f"{words.counted(rule['n_alone'])}, {rough_percent(rule['estimate_alone'])}"
            facts.append(f"with those in earlier groups: {alone}")
        rows.append(group_row(rule, number, conditions, facts))
    base_rate = first["estimate"] / first["lift"] if is_noisy else first["class_total"] / first["total"]
    return [
        lead,
        replace(group_list(rows, [heading(words)]), line=base_rate, line_name=f"all {words.many}"),
        Text(promise(rules, words)),
        small(
            f"The outcome is “{first['class']}”. A group that was picked for its count tends to fall back towards the "
            f"others later. The figures on the right allow for that{', and for wrong outcomes' if is_noisy else ''}. "
            "They show who has the outcome, not why."
        ),
    ]
