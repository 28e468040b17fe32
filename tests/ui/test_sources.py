"""Settings and files belong to their source, on a page that is made of the shell alone."""

import pytest
from streamlit.testing.v1 import AppTest

from cpest.ui.shell.sources import MOST_SOURCES
from tests.pages import labelled, ran, said, upload


def script():
    import streamlit as st

    from cpest.common import parameters as p
    from cpest.ui.shell.page import Page

    with Page("rules") as page:
        example = page.choice("example", "Example", {"a": "A", "b": "B", "own": "Your own"})
        key = page.upload("rules", "Rules") if example == "own" else example
        source = page.source(key, own=("noise", "prior."))
        page.number(p.NOISE)
        page.number(p.T)
        source.upload("data", "Data")
        st.session_state["used"] = page.used


def start(**address):
    app = AppTest.from_function(script, default_timeout=60)
    app.query_params.update(address)
    return ran(app)


def choose(app, example):
    return ran(app.selectbox[0].set_value(example))


def values(app):
    return [box.value for box in app.number_input]


def address(app):
    return {name: "".join(value) for name, value in app.query_params.items()}


def test_a_source_gets_its_own_settings_back_and_the_pages_stay():
    app = choose(start(noise="0.2", t="0.1"), "b")
    assert values(app) == [0, 0.1]
    assert address(app) == {"example": "b", "t": "0.1"}
    assert values(choose(app, "a")) == [0.2, 0.1]


def test_a_new_file_starts_afresh_and_the_same_one_does_not():
    app = upload(choose(start(), "own"), "Rules", b"1")
    app = ran(app.number_input[0].set_value(0.2))
    assert address(app) == {"example": "own", "file": "file.csv", "noise": "0.2"}
    assert values(upload(app, "Rules", b"2"))[0] == 0
    assert values(upload(app, "Rules", b"1"))[0] == 0.2


@pytest.mark.parametrize("link", [{"file": "mine.csv"}, {}])
def test_a_links_settings_wait_for_its_file(link):
    link = link | {"example": "own", "noise": "0.2", "prior.spam": "0.4"}
    app = ran(start(**link))
    assert values(app)[0] == 0
    assert address(app) == link
    assert "This link was made for" in said(app)
    app = upload(app, "Rules", b"1", "mine.csv")
    assert values(app)[0] == 0.2
    assert address(app) == link | {"file": "mine.csv"}
    assert "This link was made for" not in said(app)


def test_a_links_settings_are_not_given_to_another_file():
    app = upload(start(example="own", file="mine.csv", noise="0.2"), "Rules", b"1", "other.csv")
    assert values(app)[0] == 0
    assert "were for 'mine.csv', so 'other.csv' starts afresh" in said(app)


def test_a_data_file_stays_with_its_source_and_is_offered_to_the_next():
    app = choose(upload(start(), "Data", b"1", "<b>a.csv"), "b")
    assert "Data" not in app.session_state["used"]
    assert "Used earlier: <b>a.csv" in said(app)
    app = choose(app, "a")
    assert "In use: <b>a.csv" in said(app)
    app = ran(labelled(choose(app, "b").button, "Use here").click())
    assert app.session_state["used"]["Data"] == "<b>a.csv"
    app = ran(labelled(app.button, "Remove").click())
    assert "Data" not in app.session_state["used"]


def test_emptying_an_uploader_removes_its_file():
    app = upload(start(), "Data", b"1")
    assert app.session_state["used"]["Data"] == "file.csv"
    app = ran(labelled(app.get("file_uploader"), "Data").set_value(None))
    assert "Data" not in app.session_state["used"]


def test_the_oldest_source_is_dropped_with_its_files():
    app = choose(upload(start(noise="0.2"), "Data", b"1"), "own")
    for version in range(MOST_SOURCES):
        app = upload(app, "Rules", bytes([version]))
    app = choose(app, "a")
    assert values(app)[0] == 0
    assert "Data" not in app.session_state["used"]


def test_only_a_sources_own_widgets_change_with_it():
    app = start()
    noise, t = (box.key for box in app.number_input)
    app = choose(app, "b")
    assert app.number_input[0].key != noise
    assert app.number_input[1].key == t
