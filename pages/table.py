"""From a bare table to its groups, to what-ifs, and to next month's rows."""

from functools import partial

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError
from cpest.rules.scoring.words import spoken
from cpest.rules.search.find import MAX_LENGTH, MOST
from cpest.ui.common.table_slots import NEW_ROWS, SAVED_LIST
from cpest.ui.shell import draw, jobs, reading
from cpest.ui.shell.blocks import Text, call, small
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember
from cpest.ui.shell.settings import named
from cpest.ui.table import new_rows, what_if, who
from cpest.ui.table.controls import cases, rows
from cpest.ui.table.controls.study import Study, remarks, study, warn, warnings

VIEWS = {"who": "Who?", "what-if": "What if?", "rows": "New rows"}


def groups_code(study: Study) -> str:
    """The line of Python that finds the groups."""
    most, max_length = study.search
    options = {
        "most": None if most == MOST.default else most,
        "max_length": None if max_length == MAX_LENGTH.default else max_length,
    }
    return f"rules = {study.code('cpest.find_rules', **options)}"


def used(study: Study) -> list[str]:
    """The settings that a handout lists. Its title or its sentences name the outcome."""
    settings = {"leave_out": study.leave_out, "keep": study.keep, "noise": study.noise}
    return [name for name, value in settings.items() if value]


def show_groups(page: Page, study: Study) -> None:
    """Who is most likely to have the outcome?"""
    rules = study.groups()
    notes = rules.attrs["notes"]
    warn(page, study, notes)
    blocks = who.groups(rules, study.words, study.noise > 0)
    draw.blocks(blocks + remarks(notes))
    downloads(lambda: rules, "cpest-groups", "list as", xlsx=False)
    title, code = f"Who is most likely to have {spoken(study.outcome)}?", f"import cpest\n\n{groups_code(study)}"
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
    blocks = what_if.answers(explained, study.words, t)
    draw.blocks(blocks + remarks(questions.notes))
    code = f"import cpest\n\n{study.code('cpest.ask', repr(known), t=None if t == p.T.default else t)}"
    page.handout_button(
        lambda: warnings(questions.notes) + blocks + study.credit, code, "What if?", [*used(study), "t"], python=False
    )


def show_new_rows(page: Page, study: Study | None) -> None:
    """Which group is each new row in, and did the list hold?"""
    rules, table = rows.list_and_rows(page, study)
    if rules is None:
        raise InputError("Choose which outcome matters, or upload a saved list.", "data")
    if table is None:
        draw.blocks(
            [Text("Upload new rows to get each one's group. If they have the outcome, the list is checked too.")]
        )
        return
    if SAVED_LIST.name in page.saved:
        study = None
    questions = study.questions() if study else None
    target = None if study else page.saved.get("target")
    key = study, None if study else page.file(SAVED_LIST), table, target
    job = partial(new_rows.score, rules, table, questions, target)
    scored = jobs.study("new rows", key, job, label="Scoring the rows…")
    if scored.needs_target:
        page.pick("target", "Which column holds the outcome?", named(table.names), "None yet", typed=True)
    if NEW_ROWS.name not in page.saved:
        draw.blocks([small("The example's new rows: people of the same company, who played no part in the groups.")])
    draw.blocks(warnings(scored.notes))
    reading.offers(page, scored.notes, NEW_ROWS)
    blocks = new_rows.verdict(scored)
    above = len(blocks) if scored.summary else 1  # Without a verdict, the download is what the user came for.
    draw.blocks(blocks[:above] + remarks(scored.notes) + new_rows.about_download(scored))
    downloads(lambda: scored.rows, "cpest-new-rows", "rows as")
    st.dataframe(new_rows.preview(scored), hide_index=True, height=213, alt="The new rows with the highest probability")
    draw.blocks(blocks[above:])

    source = repr(page.saved[NEW_ROWS.name]) if NEW_ROWS.name in page.saved else "cpest.data.STAFF_NEW"
    lines = ["import cpest\n", groups_code(study) if study else f"rules = {page.saved[SAVED_LIST.name]!r}"]
    lines.append(call("cpest.apply_rules", "rules", source, **table.options.keywords()))
    if scored.summary:
        lines.append(call("cpest.check_rules", "rules", source, target=target, **table.options.keywords()))
    if study:
        lines.append(study.code("cpest.ask", source))
    content = warnings(scored.notes) + blocks + (study.credit if study else [])
    title = f"New rows: {spoken(scored.outcome)}" if scored.outcome else "New rows"
    page.handout_button(lambda: content, "\n".join(lines), title, used(study) if study else [], python=False)


with Page("table") as page:
    left, main = page.columns()
    with left:
        side = page.example("example", "Table", {"staff": "Example: who leaves?"})
    with main:
        view, tab = page.tabs("view", VIEWS)
    with left:
        chosen = study(page, side == "staff", view)
    with tab:
        if view == "rows":
            show_new_rows(page, chosen)
        elif chosen is None:
            draw.blocks([Text("Now choose which outcome matters.", "lead")])
        elif view == "who":
            show_groups(page, chosen)
        else:
            show_what_if(page, chosen)
