"""The one form for how to read a file and its columns, which every page uses. Its options stand in the address."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from cpest.common.errors import InputError, quoted
from cpest.tables.data import COLUMN_OPTIONS, DataTable, read_data_table
from cpest.tables.options import TableOptions
from cpest.ui.shell import columns, jobs, uploads
from cpest.ui.shell.blocks import literal
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import read_once
from cpest.ui.shell.settings import named
from cpest.ui.shell.work import Slot

LABELS = {
    "sheet": "Sheet",
    "missing": "Missing-value marks",
    "header": "The first row",
    "names": "Column names",
    "decimal": "Decimal mark",
    "encoding": "Encoding",
    "skip": "Leave out bad rows",
}
CHOICES = {
    "header": {"": "Find out", "yes": "Names the columns", "no": "Is data"},
    "decimal": {"": "From the file", ".": "Point: 0.5", ",": "Comma: 0,5"},
}
# Each box's placeholder and help.
BOXES = {
    "missing": ("NA, -99", "Besides an empty cell and ?."),
    "names": ("age, sex, outcome", "For a table without a header."),
    "encoding": ("Unicode or Western", "Such as cp1251, gbk or shift_jis."),
}
REMEDIES = {
    "skip": f"turn on “{LABELS['skip']}”",
    "decimal": "choose the decimal mark",
    "header": "say what the first row is",
    "encoding": f"fill in “{LABELS['encoding']}”",
}
ASKED = {  # The remedies under Columns.
    "day_first": "say whether the dates have the day first",
    "counts": "say which column holds counts",
    "groups": "say which column tells whose row it is",
    "kinds": "change how the column is read",
}
SHARED = ("missing", "decimal", "day_first", "encoding")
ANSWERS = {"yes": True, "no": False}
WIDTH = 190


def data_table(page: Page, slot: Slot, example: File | None = None) -> DataTable | None:
    """Take a slot's new file if it can be read, draw the form, and return the table in use."""
    uploads.accept(page, lambda trial: table(trial, slot), slot)
    form(page, slot, example=example)
    return table(page, slot, example=example)


def table(page: Page, slot: Slot, expected: Collection[str] = (), example: File | None = None) -> DataTable | None:
    """The table in a slot, or else the example's. `expected` are names that help to find its header and sheet."""
    file = page.file(slot) or example
    if file is None:
        return None
    try:
        return _read(file, _options(page, slot, page.part(slot.prefix), file, expected), expected)
    except InputError as error:
        advice = f" Under “{_title(file)}”, {REMEDIES[error.remedy]}." if error.remedy in REMEDIES else ""
        refusal = InputError(f"Cannot read {file.name}. {error}{advice}")
        if error.remedy == "counts" and error.option:
            column = quoted(error.option[1])
            refusal = InputError(
                f"Does each row of {file.name} stand for as many examples as its {column} says?", "counts", error.option
            )
        raise refusal from None


def _options(page: Page, slot: Slot, form: Controls, file: File, expected: Collection[str]) -> TableOptions:
    """A table's own options, and for the rest those of the table that it is like."""
    if slot.like is None and columns.is_changed(form):
        with suppress(InputError):
            columns.drop_absent(form, _plain(file, options(form), expected), file.name)
    own = options(form)
    if slot.like is None:
        return own
    model = options(page.part(slot.like.prefix)).keywords()
    given = TableOptions(**{name: model[name] for name in model if name in SHARED} | own.keywords())
    with suppress(InputError):
        plain = _plain(file, given, expected)
        roles = {
            role: model[role]
            for role in columns.ROLES
            if role in model and (not model[role] or plain.find(model[role]))
        }
        return TableOptions(**roles | given.keywords())
    return given


def _read(file: File, given: TableOptions, expected: Collection[str]) -> DataTable:
    """A file's table. It is parsed once, whatever is said of its columns."""
    plain = _plain(file, given, expected)
    changes = {name: getattr(given, name) for name in COLUMN_OPTIONS}
    return read_once(file, (given, plain, tuple(expected)), lambda: plain.with_options(expected, **changes))


def _plain(file: File, given: TableOptions, expected: Collection[str]) -> DataTable:
    """A file's table before anything is said of its columns. It is parsed again only if it lacks the names expected."""
    cells = None
    with suppress(InputError):
        cells = parsed(file, given)
    if cells is None or not all(map(cells.find, expected)):
        cells = parsed(file, given, tuple(expected))
    return cells


def parsed(file: File, given: TableOptions, expected: tuple[str, ...] = ()) -> DataTable:
    """A file's table, in which no column has a role. A worker reads a large one, unless it is Parquet."""
    given = replace(given, counts=False, groups=False, day_first=None, kinds=())

    def read() -> DataTable:
        if file.is_large and not file.name.endswith(".parquet"):
            job = partial(file.typed_table, given, expected)
            return jobs.in_worker((file, given, expected), job, "Reading the table…")
        return read_data_table(file.content, given, expected)

    return read_once(file, (given, expected), read)


def options(form: Controls) -> TableOptions:
    """The options that a file's form holds."""

    def text(name: str) -> str | None:
        if name in CHOICES:
            return form.chosen(name, LABELS[name], CHOICES[name]) or None
        return (form.read(name, LABELS[name], "") or "").strip() or None

    return TableOptions(
        sheet=text("sheet"),
        decimal=text("decimal"),
        encoding=text("encoding"),
        **columns.options(form),
        header=ANSWERS.get(text("header") or ""),
        names=comma_separated(text("names")),
        missing=comma_separated(text("missing")),
        skip_bad_rows=form.flag("skip", LABELS["skip"]),
    )


def comma_separated(text: str | None) -> list[str]:
    """The items of a typed list."""
    return [part.strip() for part in (text or "").split(",") if part.strip()]


def _title(file: File) -> str:
    return f"How to read {file.name}"


def subject(page: Page, slot: Slot, example: File | None = None) -> tuple[File | None, Page]:
    """The file that a slot's form is about, and its options: a refused file's if there is one."""
    if refused := page.work.candidates.get(slot.name):
        return refused.file, page.part(slot.prefix, refused.options)
    return page.work.file(slot.name) or example, page.part(slot.prefix)


@contextmanager
def panel(form: Page, file: File, remedies: Mapping[str, str], open: bool, lazy: bool = False) -> Iterator[bool]:
    """A file's folded panel, to which the page's messages point for these kinds of bad input."""
    for remedy, action in remedies.items():
        form.advice.setdefault(remedy, f"Under “{_title(file)}”, {action}.")
    with form.folded(literal(_title(file)), open, lazy) as shown:
        yield shown


def preview(page: Page, slot: Slot, expected: Collection[str] = (), example: File | None = None) -> DataTable | None:
    """The table that a slot's form is about, as far as it can be read; or None."""
    return _attempt(page, slot, expected, example)[0]


def _attempt(
    page: Page, slot: Slot, expected: Collection[str], example: File | None
) -> tuple[DataTable | None, InputError | None]:
    """The table that a slot's form is about; or else what stands in the way, and the table without roles, if any."""
    file, settings = subject(page, slot, example)
    data = None
    try:
        if file is not None:
            given = _options(page, slot, settings, file, expected)
            data = _plain(file, given, expected)
            data = _read(file, given, expected)
    except InputError as error:
        return data, error
    return data, None


def form(page: Page, slot: Slot, expected: Collection[str] = (), example: File | None = None) -> None:
    """Draw a table's two folded forms, and a button for each answer to what cpest asks about it.

    A file that cannot be used opens them. New rows are read like their table, so they seldom need the one on columns.
    """
    file, settings = subject(page, slot, example)
    if file is None:
        return
    data, fault = _attempt(page, slot, expected, example)
    refused = page.work.candidates.get(slot.name)
    question = fault or (refused.refusal if refused else None)
    if question and question.remedy and columns.buttons(settings, [question], "primary"):
        settings.advice[question.remedy] = f"Answer with a button above “{_title(file)}”."
    is_about_columns = data is not None and fault is not None
    mendable = data is None or not data.has_header or (refused is not None and not is_about_columns)
    with panel(settings, file, REMEDIES, mendable), st.container(horizontal=True, vertical_alignment="bottom"):
        fields(settings, data.sheets if data else ())
    if data is not None and (slot.like is None or question or columns.is_changed(settings)):
        title = f"Columns of {file.name}"
        for remedy, action in ASKED.items():
            settings.advice.setdefault(remedy, f"Under “{title}”, {action}.")
        columns.panel(settings, data, title, slot.name, is_about_columns and not (fault and fault.option))


def fields(form: Controls, sheets: Sequence[str]) -> None:
    """Draw the options on how a file's cells are written, side by side in the current container."""
    form.toggle("skip", LABELS["skip"], width=WIDTH)
    if len(sheets) > 1 or "sheet" in form.saved:  # There must be a way back from a sheet that cannot be read.
        known = named(filter(None, [*sheets, form.saved.get("sheet")]))
        form.choice("sheet", LABELS["sheet"], {"": "The likeliest"} | known, width=WIDTH)
    for name in ("missing", "header", "names", "decimal", "encoding"):
        if name in CHOICES:
            form.choice(name, LABELS[name], CHOICES[name], width=WIDTH)
        else:
            form.text(name, LABELS[name], placeholder=BOXES[name][0], help=BOXES[name][1], width=WIDTH)


def offers(page: Page, notes: Iterable[str], slot: Slot) -> None:
    """Draw a button for each reading option that one of the notes names, and that the slot's file does not have."""
    columns.buttons(page.part(slot.prefix), notes)
