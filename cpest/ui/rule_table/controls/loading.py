"""Reading the rules, and counting them on their data."""

from functools import partial
from typing import Any

from cpest.common import parameters as p
from cpest.common.errors import InputError, plain
from cpest.rules.assessment.saved import Saved
from cpest.rules.assessment.shortlist import FALSE_SHARE, THRESHOLD
from cpest.rules.priors import classes_of
from cpest.ui.rule_table import loaded as files
from cpest.ui.rule_table.controls import counting, handover, reading
from cpest.ui.rule_table.controls.source import DATA, RULES, TEST, sample
from cpest.ui.rule_table.loaded import Loaded
from cpest.ui.shell import jobs, uploads
from cpest.ui.shell import reading as tables
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

QUICK_COUNTING = 500_000_000  # A worker counts rules whose bytes, times the rows of their data, are more than this.
# What to do about each kind of problem, in the labels of the screen.
REMEDIES = {
    **{remedy: tables.REMEDIES[remedy] for remedy in ("skip", "decimal", "encoding", "header")},
    "total": f"give “{p.TOTAL.label}”",
    "columns": "map the columns",
    "class_order": f"give the “{reading.LABELS['class_order']}”",
    "feature_names": f"give the “{reading.LABELS['feature_names']}”",
    "target": f"choose the “{counting.TARGET_LABEL}” and, if the rules name no class, theirs",
    "prior": "type it in",
}


def load(page: Page, top: Any, forms: Any) -> Loaded:
    """Take any new files that can be read, draw their forms in `forms`, and return the rules in use."""
    with top:
        uploads.accept(page, _read, RULES, DATA, TEST)
        handover.offer(page)
    try:
        with top:
            loaded = _read(page)
    except InputError as error:
        with forms:
            _forms(page, None, error)
        raise
    with forms:
        _forms(page, loaded, None)
    return loaded


def _read(page: Page) -> Loaded:
    given, form = sample(page), page.part(RULES.prefix)
    file = page.file(RULES) or given.rules
    assert file is not None  # Own work names a file.
    on_data, options = counting.read(page, given), reading.options(form)
    key, read = (file, options, on_data), partial(files.read, file.content, options, on_data)
    rows = on_data.data.size if on_data and on_data.data else 0
    is_slow = file.is_large or file.size * rows > QUICK_COUNTING
    try:
        rules, counted = jobs.computed("read", key, read, is_slow, "Reading the rules…")
    except InputError as error:
        if error.remedy == "data":
            raise InputError(f"{error} Use “{DATA.label}” to count them here.", "data") from None
        raise
    raw = remember("loaded", key, lambda: Loaded(file, rules, on_data, counted))
    if RULES.name in page.new:
        _take_what_it_states(page, raw)
    return reading.with_priors(form, raw)


def _take_what_it_states(page: Page, raw: Loaded) -> None:
    """Take a new file's own threshold. Drop what was typed over an earlier file's η and P(C), where it has its own."""
    if saved := Saved.of(raw.table):
        for parameter, value in ((THRESHOLD, saved.threshold), (FALSE_SHARE, saved.false_share)):
            if saved.threshold is not None and value is not None and value != page.value(parameter):
                page.put(parameter.name, plain(value), plain(parameter.default))
                page.notes.append(f"“{parameter.label}” is now {plain(value)}, as {raw.file.name} was saved with.")
    reason = f"{raw.file.name} has its own."
    if saved and saved.informed and "test_n" in raw.table and page.saved.get("noisy_test") != f"{saved.noisy_test:d}":
        page.drop("noisy_test", page.work.label("noisy_test"), reason)
    if "noise" in raw.table:
        for name in [p.NOISE.name, *(f"noise.{name}" for name in page.under("noise."))]:
            page.drop(name, page.work.label(name), reason)
    for name in classes_of(raw.table[raw.table["prior_source"] == "given"]).unique():
        prior = reading.prior_of(name)
        page.drop(prior.name, prior.label, reason)
        page.part(RULES.prefix).drop(prior.name, prior.label, reason)


def _forms(page: Page, loaded: Loaded | None, error: InputError | None) -> None:
    """The forms of the rules, of their data and of their test rows. A problem that one can mend opens it."""
    given = sample(page)
    for slot in (RULES, DATA, TEST):
        if refused := page.work.candidates.get(slot.name):
            error = refused.refusal
    file, form = tables.subject(page, RULES, given.rules)
    data_file, _ = tables.subject(page, DATA, given.data)
    if file and (data_file or file is not given.rules):
        with tables.panel(form, file, REMEDIES, error is not None and error.remedy in REMEDIES, lazy=True) as shown:
            if not shown and loaded:
                _read(page)  # The title names the options that this reads.
            if shown and data_file:
                counting.widgets(page, form, given)
            if shown and file is not given.rules:
                in_use = loaded if loaded and loaded.file is file else None
                reading.widgets(form, file, in_use, error, counted=data_file is not None)
    tables.form(page, DATA, example=given.data)
    if counting.tests(form) == "file":
        tables.form(page, TEST)
