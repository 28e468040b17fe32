"""From a bare table to its groups, to what-ifs, and to next month's rows."""

from functools import partial

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.common.notes import Note
from cpest.questions.scoring import is_model_of
from cpest.rules.priors import classes_of
from cpest.rules.search.find import MAX_LENGTH, MOST
from cpest.tables.data import DataTable
from cpest.ui.common.table_slots import NEW_ROWS, SAVED_LIST
from cpest.ui.shell import draw, jobs, reading
from cpest.ui.shell.blocks import Text, call, small
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember
from cpest.ui.table import new_rows, what_if, who
from cpest.ui.table.controls import cases, compare, rows
from cpest.ui.table.controls.study import Study, own_words, remarks, study, warn, warnings
from cpest.ui.table.new_rows import FollowUp

VIEWS = {"who": "Who?", "compare": "Compare", "what-if": "What if?", "rows": "New rows"}


def search_options(study: Study) -> dict[str, object]:
    """The options of `find_rules` that are not at their defaults."""
    most, max_length = study.search
    return {
        "most": None if most == MOST.default else most,
        "max_length": None if max_length == MAX_LENGTH.default else max_length,
        "least": study.least or None,
    }


def used(study: Study) -> list[str]:
    """The settings that a handout lists. Its title or its sentences name the outcome."""
    settings = {"leave_out": study.leave_out, "keep": study.keep, "noise": study.noise}
    return [name for name, value in settings.items() if value]


def show_groups(page: Page, study: Study) -> None:
    """Who is most likely to have the outcome, or least?"""
    rules = study.groups()
    notes = rules.attrs["notes"]
    warn(page, study, notes)
    blocks = who.groups(rules, study.words, study.noise > 0)
    draw.blocks(blocks + remarks(notes))
    downloads(lambda: rules, "cpest-groups", "list as", xlsx=False)
    title = who.title(study.words, f"the {'least' if study.least else 'most'} likely groups")
    code = f"import cpest\n\nrules = {study.code('cpest.find_rules', **search_options(study))}"
    page.handout_button(lambda: warnings(notes) + blocks + study.credit, code, title, used(study), python=False)


def show_what_if(page: Page, study: Study) -> None:
    """How probable is the outcome for one case, or for two?"""
    questions, t = study.questions(), page.value(p.T)
    warn(page, study, questions.notes)
    known = cases.cases(page, questions)
    explained = [
        remember(f"case {number}", (questions, case, t), partial(questions.explain, case, t=t))
        for number, case in enumerate(known)
    ]
    gap = remember("gap", (questions, known), lambda: questions.difference(*known[::-1])) if known[1:] else None
    blocks = what_if.answers(explained, gap, study.words, t)
    draw.blocks(blocks + remarks(questions.notes))
    code = f"import cpest\n\n{study.code('cpest.ask', repr(known), t=None if t == p.T.default else t)}"
    if gap:
        code += f"\n{study.code('cpest.Questions')}{call('.difference', *map(repr, known[::-1]))}"
    page.handout_button(
        lambda: warnings(questions.notes) + blocks + study.credit, code, "What if?", [*used(study), "t"], python=False
    )


def rows_code(page: Page, study: Study | None, table: DataTable, budget: int | None, later: FollowUp | None) -> str:
    """The Python that ranks the new rows, and with `later` checks the list."""
    source = repr(page.saved[NEW_ROWS.name]) if NEW_ROWS.name in page.saved else "cpest.data.STAFF_NEW"
    lines, arguments, options = ["import cpest\n"], ["rules", source], table.options.keywords()
    if study:
        lines.append(f"questions = {study.code('cpest.Questions')}")
    if study and SAVED_LIST.name not in page.saved:
        lines.append(f"rules = {call('questions.find_rules', **search_options(study))}")
    else:
        lines.append(f"rules = {page.saved[SAVED_LIST.name]!r}")
    model = ["questions=questions"] if study else []
    lines.append(f"scored = {call('cpest.score_rows', *arguments, *model, budget=budget, **options)}")
    if later:
        if later.contacted:
            lines.append(f"ranked = {call('cpest.score_rows', *arguments, *model, **options)}")
            arguments.append("scored=ranked")
        options |= later._asdict() | {"outcomes": later.outcomes.name if later.outcomes else None}
        lines.append(f"checked = {call('cpest.check_rules', *arguments, **options)}")
    return "\n".join(lines)


def show_new_rows(page: Page, study: Study | None) -> None:
    """Whom to contact among new rows, and did the list hold?"""
    rules, table = rows.list_and_rows(page, study)
    if rules is None:
        raise InputError("Choose which outcome matters, or upload a saved list.", "data")
    if table is None:
        draw.blocks([Text("Upload new rows to rank them. Once their outcome is known, the list is checked too.")])
        return
    saved = page.file(SAVED_LIST)
    if study and saved and not all(is_model_of(study.questions(), name) for name in set(classes_of(rules))):
        study = None
    narrow, wide = st.columns([1, 2.2], vertical_alignment="bottom")
    with narrow:
        budget = rows.budget(page)
    with wide:
        later, columns = rows.follow_up(page, table, budget)
    job = partial(new_rows.score, rules, table, study.questions() if study else None, budget, later)
    scored = jobs.study("new rows", (study, saved, table, budget, later), job, label="Scoring the rows…")
    rows.questions(page, scored.question, columns)

    on_table = (study.questions().notes if saved else rules.attrs["notes"]) if study else []
    on_rows = [note for note in scored.notes if note not in on_table and (saved or Note.of(note).kind != "training")]
    if study:
        warn(page, study, on_table)
    draw.blocks(warnings(on_rows))
    reading.offers(page, on_rows, NEW_ROWS)
    if saved:
        with left:
            words = scored.words.called(*own_words(page, scored.outcome, scored.words.has_trials))
    else:
        words = study.words if study else scored.words
    is_verdict = bool(scored.summary and (later.outcomes or later.contacted or not budget))  # What the user came for.
    lead, listing = new_rows.lead(scored, words, is_verdict), new_rows.listing(scored, words)
    if NEW_ROWS.name not in page.saved:
        draw.blocks([small("The example's new rows: people of the same company, who played no part in the groups.")])
    draw.blocks(lead + (listing if is_verdict else []))
    downloads(lambda: scored.rows, "cpest-contact" if budget else "cpest-new-rows", "rows as")
    draw.blocks(new_rows.about_download(scored))
    st.dataframe(new_rows.preview(scored), hide_index=True, height=213, alt="The first new rows by rank")
    draw.blocks(([] if is_verdict else listing) + remarks(on_rows))

    content = warnings([*on_table, *on_rows]) + lead + listing + (study.credit if study else [])
    code, settings = rows_code(page, study, table, budget, later if scored.summary else None), ["budget", "contacted"]
    title = who.title(words, "did the list hold?" if is_verdict else "new rows")
    page.handout_button(lambda: content, code, title, settings + (used(study) if study else []), python=False)


with Page("table") as page:
    left, main = page.columns()
    with left:
        side = page.example("example", "Table", {"staff": "Example: who leaves?"}, carry=("view", *rows.CARRIED))
        rows.bring_files(page)
    with main:
        view, tab = page.tabs("view", compare.first_for_trials(page, VIEWS))
    with left:
        chosen = study(page, side == "staff", view)
    with tab:
        if view == "rows":
            show_new_rows(page, chosen)
        elif chosen is None:
            draw.blocks([Text("Now choose which outcome matters.", "lead")])
        elif view == "who":
            show_groups(page, chosen)
        elif view == "compare":
            compare.show(page, chosen, used(chosen))
        else:
            show_what_if(page, chosen)
