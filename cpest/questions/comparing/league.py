"""A league table: a row for each value of a column, with its estimate, its gap and a verdict."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import pandas as pd

from cpest.common.arrays import Progress, distinct, part_of, ratio
from cpest.common.errors import InputError, listed, quoted
from cpest.common.results import ResultFrame
from cpest.estimation.beta import credible_interval
from cpest.estimation.posterior import Posterior
from cpest.model.cases import UNKNOWN, Cases, value_codes
from cpest.model.columns import without_giveaways
from cpest.model.model import Model
from cpest.model.posterior import Evidence, posterior
from cpest.model.training import Training, columns_named
from cpest.questions.comparing import adjustment, wording
from cpest.questions.comparing.cells import Cells
from cpest.questions.comparing.gaps import Side, cell_gaps
from cpest.questions.comparing.values import Partition, baseline_in, is_cut, partitions_of
from cpest.questions.comparing.verdicts import holm, p_values
from cpest.questions.findings import why_unusable
from cpest.rules.scoring.words import Words

GAPS = ["gap", "gap_lower", "gap_upper", "chance_higher"]
COLUMNS = ["segment", "value", "r", "n", "estimate", "lower", "upper", *GAPS, "verdict", "raw_gap"]
MAIN = ["segment", "value", "r", "n", "estimate", "lower", "upper", "gap", "verdict"]
CHANGE = 0.25  # Judged. A gap has changed if the raw one is outside its interval, and this share of the larger away.


class Comparison(NamedTuple):
    """What is compared, with the columns under their own names."""

    by: str
    within: str | None
    adjust: list[str]


def league_table(
    model: Model,
    noise: tuple[float, float],
    by: str,
    baseline: object,
    adjust: bool | Iterable[str],
    within: str | None,
    progress: Progress,
) -> pd.DataFrame:
    """Compare the values of a column, as `cpest.compare` describes."""
    training, data, weights = model.training, model.training.data, model.training.outcome.weights
    asked = _comparison(training, by, within, adjust)
    partitions = partitions_of(data, asked.by, weights)
    if not any(np.ptp(values.codes[training.order]) for values in partitions):
        raise InputError(
            f"Where the outcome is known, {quoted(asked.by)} has one value, so there is nothing to compare."
        )
    segments = partitions_of(data, asked.within, weights)[0] if asked.within else None
    place = None if baseline is None else baseline_in(data, asked.by, partitions[0], baseline)

    parts, telling = [], list[str]()
    for number, values in enumerate(partitions):
        cells = Cells.of(training, values, segments, place)
        part = _plain(model, noise, cells, values, segments)
        if asked.adjust:
            step = part_of(progress, number / len(partitions), (number + 1) / len(partitions))
            adjusted = adjustment.Adjustment(cells, asked.by, asked.adjust, model.seed)
            part = _like_for_like(part, adjusted, noise, step)
            telling += [column.name for column in adjusted.telling]
        parts.append(part[part["value"] != ""])
    table = _with_verdicts(pd.concat(parts, ignore_index=True))
    table = table.sort_values(["order", "estimate"], ascending=[True, False], kind="stable", ignore_index=True)
    table = table[[name for name in COLUMNS if name in table]]

    attrs = {"target": training.outcome.text, "by": asked.by, "within": asked.within, "adjusted_for": asked.adjust}
    attrs |= {"baseline": None if place is None else partitions[0].labels[place]}
    table.attrs = {**attrs, "overlapping": data[asked.by].kind == "ticked"}
    if asked.adjust:
        changed = table[_has_changed(table)]
        table.attrs |= {"summary": wording.like_for_like(table, changed, telling), "changed": bool(len(changed))}
    else:
        table.attrs["summary"] = wording.summary(table, Words.of(training.outcome).chance)
    table.attrs["notes"] = _notes(model, noise, asked, table, adjust is True)
    progress(1)
    return ResultFrame.of(table, MAIN)


def comparable_columns(training: Training) -> list[str]:
    """The columns whose values can be compared, each followed by its calendar parts."""
    data, names = training.data, []
    for column in data.readable(name for name in data.all_names if not why_unusable(training, name)):
        if not column.doubt and np.ptp(value_codes(column)[column.codes[training.order]]):
            names += [column.name, *(part.name for part in data.parts(column.name) if column.is_date)]
    return names


def adjusting_columns(training: Training, by: str) -> list[str]:
    """The columns in which rows are made alike by default: the model's, but for those that only name a row."""
    data = training.data
    names = dict.fromkeys(map(data.source_of, training.usable.names))
    return [
        name
        for name in names
        if name != data.source_of(by)
        and not data[name].is_identifier
        and (data[name].numeric or data[name].value_count < data.size)
    ]


def _comparison(training: Training, by: str, within: str | None, adjust: bool | Iterable[str]) -> Comparison:
    data = training.data
    by, within = data.column(by), None if within is None else data.column(within)
    if isinstance(adjust, bool | np.bool_):
        names = adjusting_columns(training, by) if adjust else []
    else:
        names = list(dict.fromkeys(columns_named(data, adjust)))
    for name in filter(None, [by, within, *names]):
        if reason := why_unusable(training, name):
            raise InputError(f"The column {quoted(name)} cannot be used in a comparison: {reason}.")
        if doubt := data[name].doubt:
            raise doubt
    if by in (within, *names):
        raise InputError(f"The column {quoted(by)} is the one that is compared, so rows cannot be alike in it.")
    if within and data[within].kind == "ticked":
        boxes = listed((part.name for part in data.parts(within)), 3)
        raise InputError(f"A row can tick several boxes of {quoted(within)}. Split by one of them, such as {boxes}.")
    return Comparison(by, within, names)


def _evidence(model: Model, cells: Cells, values: Partition, segments: Partition | None) -> Evidence:
    """The evidence on each cell, and then on each segment. Words outside the stack go by their codes, for speed."""
    attribute, naming = model.training.data[values.column], model.naming([values.column])
    is_outside = attribute.kind == "words" and values.column not in naming.training.encoding.places
    if segments is None and is_outside and not attribute.source:
        cases = Cases(naming.training, len(cells) + 1)
        cases.values[values.column] = np.full(cases.size, UNKNOWN)
        cases.values[values.column][cells.codes] = value_codes(attribute)[attribute.codes]
        return naming.evidence_on(cases)
    wholes = [(segments.condition(place),) for place in range(len(segments.labels))] if segments else [()]
    places = zip(cells.segment.tolist(), cells.value.tolist(), strict=True)
    return model.evidence([*((*wholes[segment], values.condition(value)) for segment, value in places), *wholes])


def _plain(
    model: Model, noise: tuple[float, float], cells: Cells, values: Partition, segments: Partition | None
) -> pd.DataFrame:
    """Each cell's answer, and its gap to the other side as the two are, with the p-value of its counts."""
    evidence = _evidence(model, cells, values, segments)
    betas, own = posterior(evidence, *noise), np.arange(len(cells))
    shares = np.append(ratio(cells.n, cells.total(cells.n)), np.ones(len(evidence.n) - len(cells)))
    sides = Side.of(betas.mean, betas.variance, shares, evidence.size, noise)
    wholes_sides = sides.take(np.arange(len(cells), len(shares)))

    r, gaps = evidence.r[own], np.full((len(GAPS), len(cells)), np.nan)
    if cells.has_other.any():
        gap = cell_gaps(cells, sides.take(own), wholes_sides, evidence.size[own], noise)
        gaps[:, cells.has_other] = gap.value, *gap.interval(), gap.probability_above(0)
    is_baseline = cells.value == cells.baseline
    gaps[:3, is_baseline] = 0
    shapes, place = distinct([betas.a[own], betas.b[own]], own.shape)
    lower, upper = (end[place] for end in credible_interval(Posterior.beta(*shapes)))
    table = pd.DataFrame(
        {
            "value": np.array(values.labels, object)[cells.value],
            "r": r,
            "n": cells.n,
            "estimate": betas.mean[own],
            "lower": lower,
            "upper": upper,
            **dict(zip(GAPS, gaps, strict=True)),
            "verdict": np.select([is_baseline, cells.has_other], [wording.BASELINE, wording.UNCLEAR], wording.ALONE),
            "p": p_values(cells, r),
            "is_mirror": cells.is_mirror,
            "order": cells.segment,
        }
    )
    return table.assign(segment=np.array(segments.labels, object)[cells.segment]) if segments else table


def _like_for_like(
    table: pd.DataFrame, adjusted: adjustment.Adjustment, noise: tuple[float, float], progress: Progress
) -> pd.DataFrame:
    """The table with adjusted gaps. Noise narrows every recorded gap by 1 − φ − ψ, which is undone."""
    cells, (results, is_tried), r = adjusted.cells, adjusted.gaps(progress), table["r"].to_numpy()
    is_compared = (table["verdict"] == wording.UNCLEAR).to_numpy()
    raw = ratio(r, cells.n, np.nan) - ratio(cells.other(r), cells.other(cells.n), np.nan)
    results[:3] = (results[:3] / (1 - sum(noise))).clip(-1, 1)
    table = table.assign(p=results[-1], raw_gap=(raw / (1 - sum(noise))).clip(-1, 1))
    table.loc[table["verdict"] == wording.BASELINE, "raw_gap"] = 0.0
    table.loc[is_compared, GAPS] = results[:-1, is_compared].T
    table.loc[is_compared & np.isnan(results[0]), "verdict"] = wording.UNFAIR
    table.loc[is_compared & ~is_tried, "verdict"] = wording.UNTRIED
    return table


def _with_verdicts(table: pd.DataFrame) -> pd.DataFrame:
    """Name the values whose test holds among all that were made, and whose gap's interval agrees."""
    p = table["p"].to_numpy()
    tested = p[((table["verdict"] == wording.UNCLEAR) & ~table["is_mirror"]).to_numpy()]
    is_real = p <= tested[holm(tested)].max(initial=-1)
    table.loc[is_real & (table["gap_lower"] > 0), "verdict"] = wording.ABOVE
    table.loc[is_real & (table["gap_upper"] < 0), "verdict"] = wording.BELOW
    return table


def _has_changed(table: pd.DataFrame) -> pd.Series:
    gap, raw = table["gap"], table["raw_gap"]
    is_outside = (raw < table["gap_lower"]) | (raw > table["gap_upper"])
    return is_outside & ((gap - raw).abs() > CHANGE * np.maximum(gap.abs(), raw.abs()))


def _notes(
    model: Model, noise: tuple[float, float], asked: Comparison, table: pd.DataFrame, adjusts_for_all: bool
) -> list[str]:
    data, named = model.training.data, [asked.by, *filter(None, [asked.within])]
    used = [*named, *asked.adjust]
    notes = [*without_giveaways(model.notes(*noise), map(data.source_of, used)), *data.notes_on(used)]
    notes += [
        f"{quoted(name)} is cut into round ranges. To compare each of its values, have it read as words."
        for name in named
        if is_cut(data, name)
    ]
    if adjusts_for_all and not asked.adjust:
        notes.append("There is no other column in which rows could be alike, so the gaps are not adjusted.")
    if (table["verdict"] == wording.UNTRIED).any():
        notes.append(
            f"Only values with examples get a gap like for like: the {adjustment.MOST_CELLS:,} largest at most."
        )
    return list(dict.fromkeys(notes))


def both_ends(table: pd.DataFrame, most: int) -> pd.DataFrame:
    """About `most` rows of a comparison: the highest and the lowest, in each of as many segments as that allows."""
    if len(table) <= most:
        return table
    segments = pd.factorize(table["segment"])[0] if "segment" in table else np.zeros(len(table), int)
    each, by_segment = max(most // (2 * (segments.max() + 1)), 1), table.groupby(segments)
    is_end = (by_segment.cumcount() < each) | (by_segment.cumcount(ascending=False) < each)
    return table[is_end & (segments < max(most // 2, 1))]
