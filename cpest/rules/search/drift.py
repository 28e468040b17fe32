"""Whether the outcome changes with the calendar. Groups never hang on a date, which no later row could meet."""

import numpy as np

from cpest.common.errors import quoted
from cpest.common.notes import Note
from cpest.common.wording import rough_percent
from cpest.conditions.cuts import round_cuts
from cpest.model.matching import tally
from cpest.model.model import Model

CLEAR_Z = 3.3  # Chance passes this at one of a column's three cuts in about 1 table of 400.


def drift_notes(model: Model) -> list[Note]:
    """Say, for each column of dates, if the outcome's rate differs clearly before and after one of its quartiles."""
    training, notes = model.training, []
    for column in training.encoding.columns:
        dates = column.attribute
        if dates.scale != "date":
            continue
        rows = training.order[~dates.missing[dates.codes[training.order]]]
        clearest, text = CLEAR_Z, ""
        for cut in round_cuts(dates, (0.25, 0.5, 0.75), column.sizes):
            sides = tally(training, model.chances, (dates.numbers[dates.codes[rows]] >= cut).astype(int), rows, 2)
            if not sides.n.all():
                continue
            (before, after), rate = sides.r / sides.n, sides.r.sum() / sides.n.sum()
            z = abs(after - before) / np.sqrt(rate * (1 - rate) * (1 / model.size_of(sides)).sum() + 1e-300)
            if z > clearest:
                clearest = z
                text = (
                    f"The outcome drifts with {quoted(column.name)}: {rough_percent(before)} before {dates.show(cut)}, "
                    f"and {rough_percent(after)} from then on. The groups' figures are for the whole period, so later "
                    "rows may differ."
                )
        if text:
            notes.append(Note(text, "drift", warns=True))
    return notes
