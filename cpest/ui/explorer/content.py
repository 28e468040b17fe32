"""One rule: what its numbers mean."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from cpest.common import limits
from cpest.common.errors import InputError, plain
from cpest.common.wording import number, percent
from cpest.rules import curves
from cpest.rules.estimators import likelihood_ratio, likelihood_ratio_p_value
from cpest.rules.methods import METHODS
from cpest.rules.scenario import Scenario
from cpest.ui.explorer import charts as density
from cpest.ui.shell.blocks import Blocks, Chart, Heading, Note, Table, Text, call, small

NEEDLE = 0.01
SWEPT = {"r": "r", "n": "n, at the same r/n", "prior": "P(C)", "noise": "η", "m": "m"}


def sentence(s: Scenario) -> Text:
    found = s.estimate()
    noise = (
        "" if not s.noisy else f" with {percent(s.phi)} of labels flipped" if s.phi == s.psi else " with noisy labels"
    )
    seen = f"A rule that was right on {number(s.r, 8)} of {number(s.n, 8)} examples{noise}"
    said = (
        f"{seen if s.n else 'A rule that has covered no example'} has an estimated probability of "
        f"{number(found.value, 3)}"
    )
    if np.isnan(found.significance):
        return Text(f"{said}; with no posterior, nothing says how far to trust that.", "lead")
    low, high = found.interval()
    digits = int(np.clip(2 - np.log10(max(high - low, 1e-9)), 3, 8))
    return Text(
        f"{said}; the chance that this is within {number(s.t)} of the truth is {percent(found.significance)}, "
        f"and the 95% interval is {number(low, digits)} to {number(high, digits)}.",
        "lead",
    )


def chart(s: Scenario, ghosts: Mapping[str, Scenario] | None = None, zoom: bool = False, height: int = 420) -> Chart:
    faint = {name: curves.posterior_curve(each) for name, each in (ghosts or {}).items()}
    return Chart(
        density.densities(curves.pictures(s)[0], faint, zoom, height), "Prior, likelihood and posterior densities"
    )


def sweep(s: Scenario, name: str) -> Blocks:
    values, pictures = curves.sweep(s, name)
    own = (s.phi + s.psi) / 2 if name == "noise" else getattr(s, name)
    figure = density.sweep(SWEPT[name].partition(",")[0], values, pictures, int(np.searchsorted(values, own)))
    said = "Drag the slider under the chart, or play it. The axes hold still, so a tall curve may leave at the top."
    return [
        Chart(figure, f"The densities as {SWEPT[name]} changes"),
        small(said + " This sweep uses the m-estimate." * (name == "m")),
    ]


def is_needle(s: Scenario) -> bool:
    low, high = s.estimate().interval()
    return bool(0 < high - low < NEEDLE)


def notes(s: Scenario) -> Blocks:
    found = s.estimate()
    blocks: Blocks = [Note(found.note, "warning")] if found.note else []
    if s.noisy and s.n:
        other = s.estimate(noise_model=s.other_model)
        whose = "his model" if s.noise_model == "exact" else "the exact model"
        said = (
            f"Winkler's effective counts are r* = {number(found.r_star)} and n* = {number(found.n_star)}: by his "
            f"measure {percent(1 - found.n_star / s.n)} of the information is lost. Under {whose} the estimate is "
            f"{number(other.value, 3)}."
        )
        blocks.append(Note(said + f" {other.note}" * (other.note not in ("", found.note))))
    return blocks


def comparison(s: Scenario, pinned: Scenario) -> Blocks:
    rows = []
    for name, each in (("Now", s), ("Pinned", pinned)):
        found, noise = (
            each.estimate(),
            number(each.phi) if each.phi == each.psi else f"φ {number(each.phi)}, ψ {number(each.psi)}",
        )
        method = (
            METHODS[each.method].label
            + f", m = {number(each.m)}" * (each.method == "m")
            + f", {each.noise_model}" * each.noisy
        )
        rows.append(
            (
                name,
                each.r,
                each.n,
                each.prior,
                noise,
                each.t,
                method,
                found.value,
                number(found.significance).replace("–", "no posterior"),
            )
        )
    return [
        Table(
            pd.DataFrame(
                rows, columns=["Scenario", "r", "n", "P(C)", "η", "t", "Estimator", "Estimate", "Significance"]
            )
        )
    ]


def estimators(s: Scenario) -> Blocks:
    rows: dict[str, tuple[object, ...]] = {}
    remarks: dict[str, list[str]] = {}
    for name, method in METHODS.items():
        try:
            found = s.estimate(method=name)
        except InputError as error:
            rows[name] = (method.label, "–", "–", "–", "–", f"Choose it to set N and D: {error}")
            continue
        interval = "–" if np.isnan(found.significance) else " to ".join(number(end, 3) for end in found.interval())
        flagged = bool(found.note and method.n0)
        if flagged:
            remarks.setdefault(found.note, []).append(method.label)
        about = method.summary + f" Here D = {number(s.domain_size)}, N = {number(s.total)}." * (name == "domain")
        rows[name] = (method.label + " †" * flagged, found.n0, found.value, interval, found.significance, about)
    columns = ["Estimator", "n₀", "Estimate", "95% interval", "Significance", "Idea"]
    table = Table(pd.DataFrame.from_dict(rows, "index", columns=columns), [(s.method, "Estimator")], ["Idea"])
    footnotes = [small(f"† {', '.join(labels)}. {note}") for note, labels in remarks.items()]
    why = small("n₀ is the weight of the prior, in examples. A dash: no posterior, so no n₀, interval or significance.")
    return [Heading("All estimators"), table, why, *footnotes]


def meanings(s: Scenario, threshold: float) -> Blocks:
    found, ratio = s.estimate(), likelihood_ratio(s.r, s.n, s.prior)
    p_value = likelihood_ratio_p_value(s.r, s.n, s.prior)
    first = (
        f"The posterior chance that p is within {number(s.t)} of the estimate is {percent(found.significance)}. That "
        "is the significance, and no p-value."
    )
    above = f" The chance that p is above {number(threshold)} is {percent(found.probability_above(threshold))}."
    return [
        Heading("Two meanings of significance"),
        Text(
            "Is the estimate reliable? "
            + ("There is no posterior to tell." if np.isnan(found.significance) else first + above)
        ),
        Text(
            f"Does the rule differ from P(C) at all? The likelihood ratio is {number(ratio)}, with a p-value "
            f"{'below 1e-300' if p_value < 1e-300 else 'of ' + number(p_value, 2)}: at the 5% level, "
            f"{'yes' if p_value < 0.05 else 'not that these counts can show'}."
        ),
    ]


def examples_needed(s: Scenario, goal: float) -> Blocks:
    heading = Heading("How many examples would it take?")
    if not METHODS[s.method].n0 or not s.n:
        return [
            heading,
            Note("This needs an estimator with a posterior, and n above 0 so that there is an r/n to keep."),
        ]
    cases = {"likelihood": s.but(phi=0.0, psi=0.0)} | ({s.noise_model: s} if s.noisy else {})
    needed = [each.examples_needed(goal) for each in cases.values()]
    said = [f"n = {count:,}" if count else f"more than the limit of {limits.COUNT:,.0f} examples" for count in needed]
    answer = (
        f"{said[1]} with the noise, and {said[0]} without"
        if s.noisy
        else f"{said[0]}. Set η above 0 to see what noise adds"
    )
    sizes = np.geomspace(1, min(10 * max(s.n, 10, *filter(None, needed)), limits.COUNT), 80)
    lines = {key: each.estimate(r=sizes * (s.r / s.n), n=sizes).significance for key, each in cases.items()}
    return [
        heading,
        Text(f"At r/n = {number(s.r / s.n, 3)}, a significance of {percent(goal)} takes {answer}.", "lead"),
        Chart(density.growth(sizes, lines, goal, s.n), "Significance against the number of examples"),
    ]


def code(s: Scenario) -> str:
    options: dict[str, object] = {"method": s.method, "t": s.t, "m": s.m if s.method == "m" else None}
    if s.noisy:
        options |= {"noise": s.phi if s.phi == s.psi else (s.phi, s.psi), "noise_model": s.noise_model}
    if s.method == "domain":
        options |= {"domain_size": s.domain_size, "total": s.total}
    counts = [plain(each) for each in (s.r, s.n, s.prior)]
    lines = ["import cpest", "", f"e = {call('cpest.estimate', *counts, **options)}"]
    return "\n".join(
        [*lines, f"print(e.value, e.significance, e.interval(0.95), {call('cpest.likelihood_ratio', *counts)})"]
    )
