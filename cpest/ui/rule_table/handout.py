"""The Rule table's handout."""

import numpy as np
import pandas as pd

from cpest.common.arrays import Ints
from cpest.common.wording import percent, rough_percent
from cpest.rules.evaluation.tuning import Tuning
from cpest.ui.common import judging
from cpest.ui.rule_table import one_rule, paper, shortlist
from cpest.ui.rule_table.listing import Listing
from cpest.ui.shell.blocks import Blocks, Heading, Table, Text, small

HANDOUT_ROWS = 200


def handout(listing: Listing, tuning: Tuning, overrides: list[str], opened: int | None) -> Blocks:
    """The shortlist first, then every rule, and then the paper's sections."""
    rules, method = listing.paper, listing.method
    listed = listing.listed[:HANDOUT_ROWS]
    blocks: Blocks = [
        *_for_a_manager(listing),
        *shortlist.warnings(listing.assessed, overrides),
        Heading("The rules in detail"),
        shortlist.rule_list(listing, listed, in_full=True, buttons=False),
        small(f"These are {len(listed):,} of the {len(rules):,} rules."),
        shortlist.remarks(listing),
        shortlist.on_noise(listing.ranking),
    ]
    if opened is not None:
        blocks += one_rule.details(listing, opened)
    blocks += [Heading("The paper's estimates"), *paper.overview(rules, method)]
    blocks += [Heading("Error"), *judging.error_report(rules, tuning)]
    if len(rules.judged):
        blocks += [Heading("Significance"), *judging.significance(rules, method)]
    return blocks


def _for_a_manager(listing: Listing) -> Blocks:
    """The handout's first section: the shortlist, in words that need no statistics."""
    ranking = listing.ranking
    blocks: Blocks = [Heading("The shortlist"), *shortlist.summary(listing)]
    rules = listing.listed[ranking.shortlisted[listing.listed]]
    if not len(rules):
        return blocks
    explanation = (
        "A rule usually looks better on the cases that it was found in than it will on new ones. The table says what "
        "to expect on new cases, and the range that we are 95% sure of. The list is cut so that no more than "
        f"{percent(ranking.false_share)} of its rules are expected to fall short."
    )
    repeats = int(ranking.shortlisted.sum()) - len(rules)
    if listing.loaded.rules.ordered:
        rules = ranking.with_earlier(rules)
    blocks += [Text(explanation), Table(_manager_table(listing, rules[:HANDOUT_ROWS]), wordy=["Predicts"])]
    if noise := listing.paper.rates[0][rules].max():
        assumption = f"up to {percent(noise)} of the recorded outcomes are taken to be mistakes"
        blocks.append(Text(f"These figures are for the true outcome: {assumption}. The records will look worse."))
    if len(rules) > HANDOUT_ROWS:
        blocks.append(small(f"These are the first {HANDOUT_ROWS} of {len(rules):,}."))
    if repeats:
        blocks.append(small(f"Left out, because they pick nearly the same cases as a rule above: {repeats:,}."))
    return blocks


def _manager_table(listing: Listing, rules: Ints) -> pd.DataFrame:
    ranges = zip(*listing.assessed.interval(rules), strict=True)
    table = pd.DataFrame(
        {
            "Rule": shortlist.titles(listing, rules),
            "Predicts": [listing.prediction(rule) for rule in rules],
            "Expected to be right": [rough_percent(share) for share in listing.assessed.assessment.estimate[rules]],
            "Range": [f"{rough_percent(low)} to {rough_percent(high)}" for low, high in ranges],
            "Right in training": [listing.counts(rule) for rule in rules],
            "Right in a test": [listing.counts(rule, "test_r", "test_n") for rule in rules],
        }
    )
    if not listing.ranking.shortlisted[rules].all():
        table["On the shortlist"] = np.where(listing.ranking.shortlisted[rules], "yes", "no, but it comes first")
    return table.loc[:, (table != "").any()]
