"""Who?: the groups in which the outcome is most probable, in words for someone who knows no statistics."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from cpest.common.wording import between, rough_percent
from cpest.plot import theme
from cpest.rules.readers.reading import DEFAULT_RULE
from cpest.rules.scoring.words import Words
from cpest.ui.common.rule_list import Row, RuleList
from cpest.ui.shell.blocks import Blocks, Text, small

EVERYONE_ELSE = "Everyone else"
NUMBER_WORDS = {2: "two", 3: "three", 4: "four", 5: "five"}
SIGNS = {" <= ": " ≤ ", " >= ": " ≥ ", " != ": " ≠ "}


def group_row(rule: pd.Series, number: int, facts: Sequence[str], outcome: str) -> Row:
    """A rule as a row of the list: a numbered group, or everyone else. It names its class unless that is `outcome`."""
    row = Row(EVERYONE_ELSE, rule["estimate"], rule["lower"], rule["upper"], facts, chosen=False)
    text = rule["rule"].removesuffix(f" => {outcome}")
    if isinstance(rule.get("class"), str) and rule["class"] != outcome and not text.endswith(rule["class"]):
        text += f" => {rule['class']}"
    if text.startswith(DEFAULT_RULE):
        return replace(row, text=text.replace(DEFAULT_RULE, EVERYONE_ELSE))
    for typed, sign in SIGNS.items():
        text = text.replace(typed, sign)
    return replace(row, text=text, badge=f"Group {number}", chosen=True)


def group_list(rows: Sequence[Row], columns: Sequence[str] = ("Probability",), delivered: str = "") -> RuleList:
    """The list in per cent, on an axis that ends soon after its highest mark."""
    highest = np.nanmax([(row.estimate, row.upper, row.observed) for row in rows])
    key = f"{columns[0].lower()}, with its 95% range", delivered, ""
    return RuleList(rows, "", columns, key, high=theme.share_axis_end(highest), show=rough_percent)


def groups(rules: pd.DataFrame, words: Words, is_noisy: bool) -> Blocks:
    """The headline, the list, and how to read it."""
    first, count = rules.iloc[0], len(rules) - 1
    base_rate = first["class_total"] / first["total"]
    recorded = ", as recorded" if is_noisy else ""
    base = f"Of {words.counted(first['total'])}, {rough_percent(base_rate)} {words.had}{recorded}."
    if not count:
        estimate, likely = rough_percent(first["estimate"]), between(first["lower"], first["upper"])
        return [
            Text(f"{base} No group stands out by more than chance explains.", "lead"),
            Text(
                f"For any new {words.one}, the probability is {estimate}, and probably {likely}. "
                "More rows, or other columns, might show a difference."
            ),
        ]

    together = rules.attrs["together"]
    share, caught, expected = (rough_percent(together[name]) for name in ("share", "caught", "expected"))
    these = "This group holds" if count == 1 else f"These {NUMBER_WORDS.get(count, count)} groups hold"
    rows = [
        group_row(rule, number, [words.counted(rule["n"]), f"{rule['r']:,.0f} {words.had}"], rule["class"])
        for number, (_, rule) in enumerate(rules.iterrows(), 1)
    ]
    if is_noisy:
        base_rate = first["estimate"] / first["lift"]
    return [
        Text(f"{base} {these} {share} of the {words.many} and {caught} of those {words.who_had}.", "lead"),
        replace(group_list(rows), line=base_rate, line_name=f"all {words.many}"),
        Text(
            f"Among new {words.many}, expect {'the group' if count == 1 else 'the groups'} to hold {expected} of those "
            f"{words.who_had}, and probably {between(together['lower'], together['upper'])}."
        ),
        small(
            f"Each {words.one} belongs to the first group that fits. A group that was picked for its high count tends "
            f"to fall back later. The probabilities allow for that{', and for wrong outcomes' if is_noisy else ''}. "
            "They show who has the outcome, not why."
        ),
    ]
