"""What leaves the page: tables to download, and the same numbers in Python."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Ints
from cpest.estimation.methods import METHODS
from cpest.rules.analysis import Analysis
from cpest.rules.assessment.ranking import with_assessment
from cpest.rules.assessment.saved import MARKS
from cpest.rules.readers.structure import LEAF, STRUCTURE, TAKES_MISSING
from cpest.rules.table import RuleTable
from cpest.ui.rule_table.listing import Listing
from cpest.ui.shell.blocks import call

ALL_RULES, FILTERED, SHORTLIST = "cpest-rules", "cpest-filtered-rules", "cpest-shortlist"
TRAINING = "cpest-training"
ON_THE_SHORTLIST = ["class", "r", "n", "test_r", "test_n", "prior", "prior_source", "total", "noise", *STRUCTURE]


def rule_table(listing: Listing, rules: Ints) -> pd.DataFrame:
    """Some rules with all their columns, the paper's results, the noise that those assume, and the assessment."""
    chosen, results = listing.paper.take(rules), _results(listing, rules)
    if len(listing.listed) < len(listing.ordered):
        results["folded_under"] = listing.ranking.leaders(rules)
    return _in_style(with_assessment(chosen, results, chosen.results(listing.method)), listing)


def shortlist_table(listing: Listing) -> pd.DataFrame:
    """The shortlist, in the columns of `assess_rules`. In an ordered list it comes with the rules that precede it."""
    rules = listing.ordered[listing.ranking.shortlisted[listing.ordered]]
    if listing.loaded.rules.ordered:
        rules = listing.ranking.with_earlier(rules)
    chosen = listing.paper.take(rules)
    frame = chosen.table.frame.filter(ON_THE_SHORTLIST).drop(columns=LEAF, errors="ignore")
    # A mark for each condition would not fit the reworded text.
    texts = chosen.table.frame["rule"] if TAKES_MISSING in frame else listing.loaded.texts(rules)
    frame.insert(0, "rule", texts)
    frame.insert(0, "number", rules + 1)
    if "class" in frame:
        frame["class"] = [listing.prediction(rule) for rule in rules]
    return _in_style(with_assessment(Analysis(RuleTable(frame), chosen.assumptions), _results(listing, rules)), listing)


def _in_style(table: pd.DataFrame, listing: Listing) -> pd.DataFrame:
    """The table, to be written with the separator and the decimal mark of the visitor's file."""
    table.attrs = listing.loaded.style
    return table


def _results(listing: Listing, rules: Ints) -> dict[str, np.ndarray]:
    results = listing.assessed.results(rules) | listing.ranking.results(rules, any_noise=True)
    return results | {name: np.where(results[name], "yes", "no") for name in MARKS if name in results}


def code(listing: Listing) -> str:
    """Python that gives the page's numbers from its CSV download."""
    assumed, entry = listing.paper.assumptions, METHODS[listing.method]
    noisy_test = assumed.noisy_test or None
    model = {"noise_model": assumed.noise_model}
    every_method = {p.M.name: assumed.m, p.DOMAIN_SIZE.name: assumed.domain_size}
    estimate = call(
        "cpest.estimate_rules", "table", method=listing.method, t=assumed.t, **model, **entry.settings(assumed)
    )
    lines = [
        "import cpest",
        "",
        f'table = cpest.read_rules("{ALL_RULES}.csv")  # The CSV of all rules, which holds each P(C) and η.',
        f"assessed = {_assess_call(listing)}",
        'print(assessed[["estimate", "lower", "upper", "basis"]])',
        f"results = {estimate}",
        'print(results[["r", "n", "estimate", "significance"]])',
    ]
    if len(listing.paper.judged):
        lines.append(f"print({call('cpest.evaluate_rules', 'table', **model, **every_method, noisy_test=noisy_test)})")
    return "\n".join(lines)


def _assess_call(listing: Listing) -> str:
    counting, assumed, ranking = listing.loaded.counting, listing.paper.assumptions, listing.ranking
    options: dict[str, object] = {"threshold": ranking.threshold, "false_share": ranking.false_share}
    if assumed.noisy_test or listing.loaded.has_noisy_test:
        options["noisy_test"] = assumed.noisy_test
    if counting is None:
        return call("cpest.assess_rules", "table", **options)

    # A recount starts afresh, so what the visitor has typed must be given again.
    table = listing.paper.table.frame
    classes = pd.Series(listing.assessed.classes, table.index)
    noise = pd.Series(listing.paper.rates[0], table.index).groupby(classes).first()
    prior = table["prior"][table["prior_source"] == "given"].groupby(classes).first()
    options |= {"noise": noise.to_dict() if noise.any() else None, "prior": prior.to_dict() or None}
    options |= counting.options | counting.reading.keywords()
    if counting.test_file:
        options["test"] = counting.test_file.name
    name = f"{TRAINING}.csv" if isinstance(counting.file.content, pd.DataFrame) else counting.file.name
    return call("cpest.assess_rules", "table", repr(name), **options)
