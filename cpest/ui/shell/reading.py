"""The one form for how to read a file, which every page uses. Its options stand in the address."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

import streamlit as st

from cpest.common.errors import InputError, counted
from cpest.common.notes import Note
from cpest.tables.data import DataTable, read_data_table
from cpest.tables.options import TableOptions
from cpest.ui.shell import draw, jobs, uploads
from cpest.ui.shell.blocks import Notice, literal, small
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import read_once, remember
from cpest.ui.shell.settings import named
from cpest.ui.shell.work import Slot

LABELS = {
    "groups": "Whose row it is",
    "counts": "Column of counts",
    "sheet": "Sheet",
    "missing": "Missing-value marks",
    "header": "The first row",
    "names": "Column names",
    "decimal": "Decimal mark",
    "day_first": "Dates",
    "encoding": "Encoding",
    "skip": "Leave out bad rows",
}
CHOICES = {
    "header": {"": "Find out", "yes": "Names the columns", "no": "Is data"},
    "decimal": {"": "From the file", ".": "Point: 0.5", ",": "Comma: 0,5"},
    "day_first": {"": "From the file", "yes": "Day first", "no": "Month first"},
}
# Each box's placeholder and help.
BOXES = {
    "groups": ("Each its own", "Where one person, say, has several rows: the column that names the person."),
    "counts": ("None", "The column that says how many examples a row stands for."),
    "missing": ("NA, -99", "Besides an empty cell and ?."),
    "names": ("age, sex, outcome", "For a table without a header."),
    "encoding": ("Unicode or Western", "Such as cp1251, gbk or shift_jis."),
}
REMEDIES = {
    "skip": f"turn on “{LABELS['skip']}”",
    "decimal": "choose the decimal mark",
    "header": "say what the first row is",
    "encoding": f"fill in “{LABELS['encoding']}”",
    "day_first": f"say under “{LABELS['day_first']}” whether the day comes first",
    "counts": f"choose the “{LABELS['counts']}”",
    "groups": f"say “{LABELS['groups']}”",
}
ROLES = ("groups", "counts")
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
        raise InputError(f"Cannot read {file.name}. {error}{advice}") from None


def _options(page: Page, slot: Slot, form: Controls, file: File, expected: Collection[str]) -> TableOptions:
    """A table's own options, and for the rest those of the table that it is like."""
    own = options(form)
    if slot.like is None:
        return own
    model = options(page.part(slot.like.prefix)).keywords()
    given = TableOptions(**{name: model[name] for name in model if name in SHARED} | own.keywords())
    with suppress(InputError):
        columns = _read(file, replace(given, counts=None, groups=None), expected)
        roles = {role: model[role] for role in ROLES if role in model and columns.find(model[role])}
        return TableOptions(**roles | given.keywords())
    return given


def _read(file: File, given: TableOptions, expected: Collection[str]) -> DataTable:
    """The file is parsed once, whatever roles its columns are given, and again only if it lacks the names expected."""
    plain = replace(given, counts=None, groups=None)
    cells = None
    with suppress(InputError):
        cells = parsed(file, plain)
    if cells is None or not all(map(cells.find, expected)):
        cells = parsed(file, plain, tuple(expected))
    return cells if given == plain else read_once(file, (given, cells), lambda: read_data_table(cells, given))


def parsed(file: File, given: TableOptions, expected: tuple[str, ...] = ()) -> DataTable:
    """A file's table. A worker reads a large one, unless it is Parquet, whose columns need no parsing."""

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
        **{name: text(name) for name in ("sheet", "decimal", "encoding", "counts", "groups")},
        header=ANSWERS.get(text("header") or ""),
        day_first=ANSWERS.get(text("day_first") or ""),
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
    """The table that a slot's form is about, before any column is given a role; None if it cannot be read."""
    file, settings = subject(page, slot, example)
    if file is None:
        return None
    try:
        return _read(file, replace(_options(page, slot, settings, file, expected), counts=None, groups=None), expected)
    except InputError:
        return None


def form(page: Page, slot: Slot, expected: Collection[str] = (), example: File | None = None) -> None:
    """Draw a table's folded form, with the summary of its columns. A file that cannot be used opens it."""
    file, settings = subject(page, slot, example)
    if file is None:
        return
    data = preview(page, slot, expected, example)
    mendable = data is None or not data.has_header or slot.name in page.work.candidates
    with panel(settings, file, REMEDIES, mendable):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            for role in ROLES:
                columns = named(filter(None, [*(data.all_names if data else ()), settings.saved.get(role)]))
                if columns:
                    settings.pick(role, LABELS[role], columns, BOXES[role][0], help=BOXES[role][1], width=WIDTH)
            fields(settings, data.sheets if data else ())
        if data is not None:
            _summary(data, slot)


def fields(form: Controls, sheets: Sequence[str], without: Collection[str] = ()) -> None:
    """Draw the options on how a file's cells are written, side by side in the current container."""
    form.toggle("skip", LABELS["skip"], width=WIDTH)
    if len(sheets) > 1 or "sheet" in form.saved:  # There must be a way back from a sheet that cannot be read.
        known = named(filter(None, [*sheets, form.saved.get("sheet")]))
        form.choice("sheet", LABELS["sheet"], {"": "The likeliest"} | known, width=WIDTH)
    for name in ("missing", "header", "names", "decimal", "day_first", "encoding"):
        if name in without:
            continue
        if name in CHOICES:
            form.choice(name, LABELS[name], CHOICES[name], width=WIDTH)
        else:
            form.text(name, LABELS[name], placeholder=BOXES[name][0], help=BOXES[name][1], width=WIDTH)


def _summary(data: DataTable, slot: Slot) -> None:
    summary = remember(f"{slot.name} summary", data, data.summary)
    size = small(f"{counted(data.size, 'row')} and {counted(len(data.names), 'column')}:")
    problems = [f"{row.column}: {row.problems}" for row in summary.itertuples() if row.problems]
    columns = summary.drop(columns="problems").rename(columns=str.capitalize)
    draw.blocks([size])
    st.dataframe(columns, hide_index=True, alt="The columns, with their kinds and missing values")
    if problems:
        draw.blocks([Notice("\n".join(problems), "warning")])


def offers(page: Page, notes: Iterable[str], slot: Slot) -> None:
    """Draw a button for each reading option that one of the notes names, and that the slot's file does not have."""
    form = page.part(slot.prefix)
    wanted: dict[tuple[str, str], str] = {}
    for note in notes:
        if not isinstance(note, Note):
            continue
        name, value = note.option or ("", "")
        if "day_first" in (name, note.kind):
            wanted["day_first", "yes"] = "Read dates with the day first"
            wanted["day_first", "no"] = "Read dates with the month first"
        elif name == "groups":
            wanted[name, value] = f"Keep the rows of each “{value}” together"
        elif name == "counts":
            wanted[name, value] = f"Count each row “{value}” times"
        elif name == "missing" and value not in comma_separated(form.saved.get(name)):
            wanted[name, ", ".join([*comma_separated(form.saved.get(name)), value])] = f"Read “{value}” as missing"

    wanted = {option: label for option, label in wanted.items() if form.saved.get(option[0]) != option[1]}
    if wanted:
        with st.container(horizontal=True):
            for option, label in wanted.items():
                st.button(literal(label), form.key("offer", option), on_click=form.put, args=option)
