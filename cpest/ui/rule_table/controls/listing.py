"""The sortable list of rules, with its filters and the densities of the selected one."""

import streamlit as st

from cpest.common import parameters as p
from cpest.common.arrays import Ints
from cpest.rules.analysis import Analysis
from cpest.ui.rule_table import content as rule_table
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import small
from cpest.ui.shell.session import remember, widget_changed
from cpest.ui.shell.controls import Controls

LEAST_ESTIMATE = p.THRESHOLD.but(name="min_estimate", label="Estimate at least", default=0, help="Hides weaker rules.")
LEAST_SIGNIFICANCE = LEAST_ESTIMATE.but(
    name="min_significance", label="Significance at least", help="Hides less reliable rules."
)


def filtered(page: Controls, rules: Analysis, method: str) -> Ints:
    wanted = (
        page.value(LEAST_ESTIMATE),
        page.value(LEAST_SIGNIFICANCE),
        page.chosen("order", "Order by", rule_table.ORDERS),
    )
    return remember("chosen", (rules.estimate(method), wanted), lambda: rule_table.chosen(rules, method, *wanted))


def show(page: Controls, rules: Analysis, method: str) -> None:
    for column, least in zip(
        columns := st.columns([3, 3, 2], gap="medium"), (LEAST_ESTIMATE, LEAST_SIGNIFICANCE), strict=False
    ):
        with column:
            page.slider(least)
    with columns[-1]:
        page.choice("order", "Order by", rule_table.ORDERS)
    rows = filtered(page, rules, method)
    shown = rows[: rule_table.MOST_ROWS]
    listing = remember(
        "listing", (rules.estimate(method), shown.tobytes()), lambda: rule_table.listing(rules, method, shown)
    )

    def select() -> None:
        widget_changed()
        for cell in st.session_state["listing"].selection.cells:
            page.put("rule", str(shown[cell[0]] + 1))

    looks = {
        name: st.column_config.NumberColumn(format="%.4f")
        for name in ("Estimate", "95% from", "95% to", "Significance")
    }
    looks |= {
        "Likelihood ratio": st.column_config.NumberColumn(format="%.2f"),
        "Rule": st.column_config.TextColumn(width=200),
    }
    st.dataframe(
        listing,
        hide_index=True,
        column_config=looks,
        key="listing",
        on_select=select,
        selection_mode="single-cell",
        placeholder="–",
        height=min(38 + 35 * max(len(shown), 1), 283),
        alt="The rules with their estimates",
    )
    cut = f" The first {len(shown):,} are listed; the downloads hold every rule." * (len(shown) < len(rows))
    draw.blocks(
        [
            small(
                f"{len(rows):,} of {len(rules):,} pass the filters.{cut} Click a rule to see its densities, or a "
                "header to sort."
            )
        ]
    )
    first = int(shown[0]) + 1 if len(shown) else 1
    number = p.SIZE.but(
        name="rule", label="Rule number", default=first, high=len(rules), step=1, help="Or click a row."
    )
    row = int(page.number(number, width=170)) - 1
    draw.blocks(remember("one rule", (rules.estimate(method), row), lambda: rule_table.one(rules, method, row)))
