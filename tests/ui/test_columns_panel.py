"""The Columns panel, and the buttons for what cpest did or asks."""

import itertools
import json

from streamlit.runtime.caching import clear_session_resource_cache
from streamlit.testing.v1 import AppTest

from tests.pages import address, labelled, ran, said, upload

VISITS = "patient,age,use\n" + "".join(
    f"p{row % 12},{-99 if row % 12 == 0 else 30 + row % 12},{['lots', 'nil', 'some'][row % 5 % 3]}\n"
    for row in range(60)
)
TALLIED = "dose,sex,cured,Kranke\n" + "".join(
    f"{','.join(row)},{7 * place + 1}\n" for place, row in enumerate(itertools.product("ab", "fm", ["yes", "no"]))
)


def script():
    from cpest.ui.shell import draw, reading, uploads
    from cpest.ui.shell.blocks import Text
    from cpest.ui.shell.page import Page
    from cpest.ui.shell.work import Slot

    slot = Slot("file", "Table", is_table=True)
    with Page("rules") as page:
        uploads.uploader(page, slot)
        if table := reading.data_table(page, slot):
            reading.offers(page, table.notes_on(), slot)
            kinds = [f"{name} {table[name].kind} {table[name].missing_count}" for name in table.names]
            draw.blocks([Text(f"Roles: {table.groups_column}, {table.counts_column}. {'; '.join(kinds)}")])


def with_table(text, **settings):
    clear_session_resource_cache("test session id")
    app = AppTest.from_function(script, default_timeout=60)
    app.query_params.update(settings)
    return upload(ran(app), "Table", text.encode(), "a.csv")


def choose(app, label, option):
    return ran(labelled(app.selectbox, label).set_value(option))


def press(app, label):
    return ran(labelled(app.button, label).click())


def test_what_cpest_did_is_shown_and_undone_by_a_button():
    app = with_table(VISITS)
    assert app.dataframe[0].value["Read as"].tolist() == ["whose row it is", "numbers", "words"]
    assert "Roles: patient, None. age numbers 5" in said(app)
    app = press(press(app, "Take each row on its own"), "Read “age” as numbers, as written")
    assert "Roles: None, None. patient words 0; age numbers 0" in said(app)
    assert address(app) == {"file": "a.csv", "file.groups": "(none)", "file.kind.age": "numbers"}
    assert "Roles: None, None. patient words 0; age numbers 0" in said(with_table(VISITS, **address(app)))


def test_what_cpest_asks_is_a_button_and_there_is_no_answer_before():
    app = with_table(TALLIED)
    assert "Does each row of a.csv stand for as many examples as its 'Kranke' says?" in said(app)
    assert "Roles" not in said(app)
    assert "Roles: None, Kranke." in said(press(app, "Count each row “Kranke” times"))
    assert "Roles: None, None." in said(press(with_table(TALLIED), "Count each row once"))


def test_words_are_put_in_an_order():
    app = choose(choose(with_table(VISITS), "Change a column", "use"), "Read it as", "ordered")
    app = choose(app, "Move a word to the end", "lots")
    assert json.loads(address(app)["file.kind.use"]) == ["nil", "some", "lots"]
    assert app.dataframe[0].value["Read as"][2] == "nil < some < lots"
    assert address(choose(app, "Read it as", "")) == {"file": "a.csv"}


def test_a_kind_or_role_that_does_not_fit_changes_nothing():
    for reading, words in (("numbers", "cannot be read as numbers"), ("counts", "is not a count")):
        app = choose(choose(with_table(VISITS), "Change a column", "use"), "Read it as", reading)
        assert words in said(app)
        assert address(app) == {"file": "a.csv"}


def test_a_new_file_keeps_the_kinds_that_apply():
    app = with_table(VISITS, **{"file": "a.csv", "file.kind.age": "words", "file.kind.use": "words"})
    app = upload(app, "Table", b"age,ill\n1,y\n2,n\n", "b.csv")
    assert address(app) == {"file": "b.csv", "file.kind.age": "words"}
    assert "“use” was 'words', and is dropped" in said(app)
    app = press(upload(app, "Table", TALLIED.encode(), "c.csv"), "Count each row once")
    assert address(app) == {"file": "c.csv", "file.counts": "(none)"}


def test_counting_each_row_once_is_said_of_one_file():
    app = press(with_table(TALLIED), "Count each row once")
    app = upload(app, "Table", TALLIED.replace("Kranke", "Freq").encode(), "b.csv")
    assert "Roles: None, Freq." in said(app)
    assert "It was said of the earlier file." in said(app)
    app = upload(press(with_table(TALLIED), "Count each row once"), "Table", TALLIED.encode(), "c.csv")
    assert "Roles: None, Kranke." in said(press(app, "Count each row “Kranke” times"))
