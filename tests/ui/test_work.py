"""A visitor's settings and files, on pages that are made of the shell alone."""

import pytest
from streamlit.runtime.caching import clear_session_resource_cache
from streamlit.testing.v1 import AppTest

from cpest.tables import data
from tests.pages import address, labelled, listed_settings, ran, said, upload

TABLE = b"id,x,y\n1,5,a\n1,-99,b\n2,7,a\n2,8,b\n"
RAGGED = TABLE + b"3,4,a,too,many\n"


def script():
    import streamlit as st

    from cpest.common import parameters as p
    from cpest.common.errors import InputError
    from cpest.common.notes import Note
    from cpest.ui.shell import draw, reading, uploads
    from cpest.ui.shell.blocks import Text
    from cpest.ui.shell.page import Page
    from cpest.ui.shell.settings import named
    from cpest.ui.shell.work import Slot

    first = Slot("file", "Table", is_table=True)
    second = Slot("new_file", "New rows", is_table=True, like=first)

    def read(page):
        tables = reading.table(page, first), reading.table(page, second)
        if all(tables) and tables[0].all_names != tables[1].all_names:
            raise InputError("The columns differ.")
        return tables

    with Page(st.session_state.get("page", "rules")) as page:
        page.example("example", "Example", {"a": "A", "b": "B"}, keep=["t"])
        uploads.uploader(page, first)
        uploads.uploader(page, second)
        uploads.accept(page, read, first, second)
        reading.form(page, first)
        with page.folded("More"):
            page.number(p.NOISE)
            page.number(p.T)
        table, new = read(page)
        if table:
            page.choice("outcome", "Outcome", named(table.names))
            reading.offers(page, [Note("An ID repeats.", "groups", ("groups", "id"))], first)
            draw.blocks([Text(f"{table.size} rows, {table[table.names[1]].missing_count} missing.")])
        if new:
            draw.blocks([Text(f"New: {new.options.keywords()}")])
        page.handout_button(list, used=["noise"])


def start(**settings):
    clear_session_resource_cache("test session id")
    app = AppTest.from_function(script, default_timeout=60)
    app.query_params.update(settings)
    return ran(app)


def change(widgets, label, value):
    return ran(labelled(widgets, label).set_value(value))


def press(app, label):
    return ran(labelled(app.button, label).click())


def at_work():
    app = upload(start(), "Table", TABLE, "a.csv")
    change(app.text_input, "Missing-value marks", "-99")
    change(app.selectbox, "Outcome", "y")
    return ran(app.number_input[0].set_value(0.2))


WORK = {"file": "a.csv", "file.missing": "-99", "outcome": "y", "noise": "0.2"}


def test_the_address_holds_the_file_its_options_and_the_settings():
    assert address(at_work()) == WORK


@pytest.mark.parametrize("name", ["a.csv", "a (1).csv"])
def test_a_link_waits_for_its_file_whatever_that_is_called(name):
    app = start(**WORK)
    assert "This link was made for 'a.csv'" in said(app)
    assert address(app) == WORK
    assert "4 rows, 1 missing" in said(upload(app, "Table", TABLE, name))
    assert address(app) == WORK | {"file": name}


def test_a_new_file_keeps_what_applies_and_names_what_it_drops():
    app = upload(press(at_work(), "Keep the rows of each “id” together"), "Table", TABLE + b"3,1,a\n", "a.csv")
    assert address(app) == WORK | {"file.groups": "id"}
    assert "dropped" not in said(app)
    app = upload(app, "Table", b"u,v\n1,-99\n2,3\n", "b.csv")
    assert address(app) == {"file": "b.csv", "file.missing": "-99", "noise": "0.2"}
    assert "“Whose row it is” was 'id', and is dropped" in said(app)
    assert "“Outcome” was 'y', and is dropped" in said(app)


def test_refused_files_change_nothing_and_the_last_can_be_mended():
    app = at_work()
    for version in range(12):
        app = upload(app, "Table", RAGGED + b"4,1,b\n" * version, "bad.csv")
    assert "Row 6" in said(app)
    assert "Under “How to read bad.csv”, turn on “Leave out bad rows”" in said(app)
    assert "4 rows, 1 missing" in said(app)
    change(app.text_input, "Encoding", "latin1")
    assert address(app) == WORK
    assert "15 rows, 1 missing" in said(change(app.toggle, "Leave out bad rows", True))
    assert address(app) == WORK | {"file": "bad.csv", "file.skip": "1", "file.encoding": "latin1"}


def test_a_refused_file_can_be_discarded():
    app = press(upload(at_work(), "Table", RAGGED, "bad.csv"), "Discard")
    assert "bad.csv" not in said(app)
    assert address(app) == WORK


def test_a_look_at_an_example_loses_nothing():
    app = change(ran(at_work().number_input[1].set_value(0.1)).selectbox, "Example", "b")
    assert address(app) == {"example": "b", "t": "0.1"}
    ran(app.number_input[0].set_value(0.3))
    ran(app.number_input[1].set_value(0.05))
    assert "4 rows, 1 missing" in said(change(app.selectbox, "Example", ""))
    assert address(app) == WORK | {"t": "0.1"}


def test_removing_a_file_before_uploading_its_correction_loses_nothing():
    app = press(at_work(), "Remove")
    assert address(app) == {}
    assert address(upload(app, "Table", TABLE, "a.csv")) == WORK


def test_a_table_is_offered_on_another_page_with_its_options_and_is_read_once(monkeypatch):
    app = at_work()
    monkeypatch.setattr(data, "read_cells", None)
    app.session_state["page"] = "lab"
    app.query_params.clear()
    assert "4 rows, 1 missing" in said(press(ran(app), "Use a.csv"))
    assert address(app) == {"file": "a.csv", "file.missing": "-99"}


def test_new_rows_are_read_like_their_table():
    app = upload(press(at_work(), "Keep the rows of each “id” together"), "New rows", TABLE, "new.csv")
    assert "New: {'missing': ['-99'], 'groups': 'id'}" in said(app)


def test_files_that_only_fit_each_other_are_taken_together():
    other = b"u,v\n1,2\n3,4\n"
    app = upload(upload(at_work(), "New rows", TABLE, "new.csv"), "New rows", other, "c.csv")
    assert "Cannot use c.csv. The columns differ." in said(app)
    assert address(app)["new_file"] == "new.csv"
    app = upload(app, "Table", other, "b.csv")
    assert (address(app)["file"], address(app)["new_file"]) == ("b.csv", "c.csv")
    assert "c.csv does not fit a.csv, and is no longer used" in said(upload(app, "Table", TABLE, "a.csv"))


def test_a_folded_panel_shows_what_is_not_at_its_default():
    assert [fold.label for fold in start().expander] == ["More"]
    assert [fold.label for fold in start(noise="0.2").expander] == ["More: η = 0.2"]
    assert at_work().expander[0].label == "How to read a.csv: Missing-value marks = -99"


def test_the_handout_lists_the_files_their_options_and_the_settings_used(downloads):
    at_work()
    listed = listed_settings(downloads["cpest-rules.html"]())
    assert listed == {"File": "a.csv", "Missing-value marks": "-99", "η: label noise": "0.2"}


def test_a_widget_is_renewed_only_when_something_else_changes_its_value():
    app = start()
    noise, t = (box.key for box in ran(app.number_input[0].set_value(0.2)).number_input)
    assert [box.key for box in ran(app.number_input[0].set_value(0.3)).number_input] == [noise, t]
    app = change(app.selectbox, "Example", "b")
    assert app.number_input[0].key != noise
    assert app.number_input[1].key == t


def test_an_address_that_is_a_step_behind_undoes_nothing_but_a_new_one_is_followed():
    app = ran(start(noise="0.1").number_input[0].set_value(0.2))
    app.query_params["noise"] = "0.1"
    assert address(ran(app)) == {"noise": "0.2"}
    app.query_params["noise"] = "0.3"
    assert ran(app).number_input[0].value == 0.3
