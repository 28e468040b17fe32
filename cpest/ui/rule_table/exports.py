"""What leaves the page: tables to download, the handout, and the same numbers in Python."""

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Ints
from cpest.rules.estimation.methods import METHODS
from cpest.rules.evaluation.tuning import Tuning
from cpest.ui.common import judging
from cpest.ui.rule_table import one_rule, paper, rows, shortlist
from cpest.ui.rule_table.answer import Answer
from cpest.ui.shell.blocks import Blocks, Heading, call, small

ALL_RULES, FILTERED, SHORTLIST = "cpest-rules", "cpest-filtered-rules", "cpest-shortlist"
TRAINING = "cpest-training"
ON_THE_SHORTLIST = ["class", "r", "n", "test_r", "test_n", "prior", "prior_source"]


def rule_table(answer: Answer, rules: Ints) -> pd.DataFrame:
    """Some rules with all their columns, the paper's results, the noise that those assume, and the assessment."""
    chosen = answer.rules.take(rules)
    table, (noise, _) = chosen.results(answer.method), chosen.rates
    if noise.any() or "noise" in table:
        table["noise"] = noise
    assessed = _assessed(answer, rules).add_prefix("assessed_")
    return table.assign(**assessed.set_axis(table.index))


def shortlist_table(answer: Answer) -> pd.DataFrame:
    """The shortlist, in the columns of `assess_rules`."""
    rules = answer.ordered[answer.shortlisted[answer.ordered]]
    frame = answer.rules.table.frame.iloc[rules].reset_index(drop=True)
    named = pd.DataFrame({"number": rules + 1, "rule": answer.assessed.texts(rules)})
    own = frame[[name for name in ON_THE_SHORTLIST if name in frame]]
    table = pd.concat([named, own, _assessed(answer, rules).drop(columns="shortlist")], axis=1)
    noise = answer.rules.rates[0][rules]
    return table.assign(noise=noise) if noise.any() else table


def _assessed(answer: Answer, rules: Ints) -> pd.DataFrame:
    assessment = answer.assessed.assessment.take(rules)
    lower, upper = assessment.interval()
    columns = {
        "estimate": assessment.estimate,
        "lower": lower,
        "upper": upper,
        "significance": assessment.significance(answer.rules.assumptions.t),
        "basis": assessment.basis,
        "lift": answer.assessed.lift[rules],
        "threshold": answer.question.threshold,
        "probability_above": answer.chance[rules],
        "shortlist": np.where(answer.shortlisted[rules], "yes", "no"),
    }
    if answer.stays is not None:
        columns["at_any_noise"] = np.where(answer.stays[rules], "yes", "no")
    if len(answer.listed) < len(answer.ordered):
        representative = answer.representative[rules]
        columns["folded_under"] = np.where(representative == rules, np.nan, representative + 1)
    return pd.DataFrame(columns)


def handout(answer: Answer, tuning: Tuning, overrides: list[str], opened: int | None) -> Blocks:
    """The shortlist first, then every rule, and then the paper's sections."""
    rules, method, loaded = answer.rules, answer.method, answer.assessed.loaded
    listed = answer.listed[: shortlist.HANDOUT_ROWS]
    notes = [loaded.origin, loaded.file.credit, *shortlist.remarks(answer.assessed)]
    blocks: Blocks = [
        *shortlist.for_a_manager(answer),
        *shortlist.warnings(answer.assessed, overrides),
        Heading("The rules in detail"),
        rows.Style(),
        shortlist.header(answer),
        *shortlist.rows(answer, listed, numbered=True),
        small(f"These are {len(listed):,} of the {len(rules):,} rules."),
        small("\n".join(filter(None, notes))),
        shortlist.on_noise(answer),
    ]
    if opened is not None:
        blocks += one_rule.details(answer, opened)
    blocks += [Heading("The paper's estimates"), *paper.overview(rules, method)]
    blocks += [Heading("Error"), *judging.error_report(rules, tuning)]
    if len(rules.judged):
        blocks += [Heading("Significance"), *judging.significance(rules, method)]
    return blocks


def code(answer: Answer) -> str:
    """Python that gives the page's numbers from its CSV download."""
    assumed, entry = answer.rules.assumptions, METHODS[answer.method]
    noisy_test = assumed.noisy_test or None
    model = {"noise_model": assumed.noise_model}
    every_method = {p.M.name: assumed.m, p.DOMAIN_SIZE.name: assumed.domain_size}
    estimate = call(
        "cpest.estimate_rules", "table", method=answer.method, t=assumed.t, **model, **entry.settings(assumed)
    )
    lines = [
        "import cpest",
        "",
        f'table = cpest.read_rules("{ALL_RULES}.csv")  # The CSV of all rules, which holds each P(C) and η.',
        f"assessed = {_assess_call(answer)}",
        'print(assessed[["estimate", "lower", "upper", "basis"]])',
        f"results = {estimate}",
        'print(results[["r", "n", "estimate", "significance"]])',
    ]
    if len(answer.rules.judged):
        lines.append(f"print({call('cpest.evaluate_rules', 'table', **model, **every_method, noisy_test=noisy_test)})")
    return "\n".join(lines)


def _assess_call(answer: Answer) -> str:
    counting, assumed, question = answer.assessed.loaded.counting, answer.rules.assumptions, answer.question
    options: dict[str, object] = {"threshold": question.threshold, "false_share": question.false_share}
    if assumed.noisy_test or (counting and "split" in counting.options):
        options["noisy_test"] = assumed.noisy_test
    if counting is None:
        return call("cpest.assess_rules", "table", **options)

    # A recount starts afresh, so what the visitor has typed must be given again.
    table, classes = answer.rules.table.frame, answer.assessed.classes
    noise = pd.Series(answer.rules.rates[0], table.index).groupby(classes).first()
    prior = table["prior"][table["prior_source"] == "given"].groupby(classes).first()
    options |= {"noise": noise.to_dict() if noise.any() else None, "prior": prior.to_dict() or None}
    options |= counting.options | counting.reading.keywords()
    if counting.test_file:
        options["test"] = counting.test_file.name
    name = f"{TRAINING}.csv" if isinstance(counting.file.content, pd.DataFrame) else counting.file.name
    return call("cpest.assess_rules", "table", repr(name), **options)
