"""The pages without a browser."""

import re

from cpest.common.wording import number
from tests.pages import labelled, page, ran, said, snippet, upload

CONTENT = ("x,y\n" + "".join(f"{i},{'ab'[(i * 7 % 10 < 2) ^ (i < 100)]}\n" for i in range(200))).encode()


def test_the_lab_learns_from_ones_own_table():
    app = ran(labelled(page("lab").selectbox, "Domain").set_value("own"))
    assert "from 100 examples" in said(upload(app, "Data table", CONTENT))


def test_a_links_settings_wait_for_the_table_and_stay_for_a_second():
    app = page("lab", "domain=own&file=file.csv&target=y&class=a&size=150")
    assert "This link was made for 'file.csv'" in said(app)
    app = upload(app, "Data table", CONTENT)
    assert "from 150 examples" in said(app)
    assert labelled(app.selectbox, "Class to learn").value == "a"
    assert "from 150 examples" in said(upload(app, "Data table", CONTENT, "other.csv"))


def test_a_bad_row_is_named_and_can_be_left_out():
    app = page("lab", "domain=own")
    app = upload(app, "Data table", CONTENT + b"1,a,too,many\n")
    assert "Row 202" in said(app)
    assert "turn on “Leave out bad rows”" in said(app)
    assert "from 100 examples" in said(ran(labelled(app.toggle, "Leave out bad rows").set_value(True)))


def test_the_assessed_estimate_is_scored_as_the_snippet_gives_it():
    app = page("lab", "size=300")
    exec(snippet(app), ran_code := {"print": lambda *_: None})
    error = ((ran_code["assessed"].estimate - ran_code["run"].table.truth) ** 2).mean()
    assert re.search(rf"Assessed\s+{number(error)}\b", said(app))
    assert set(ran_code["assessed"].basis) == {"data"}
    assert "test_r" not in ran_code["assessed"]


def test_dates_in_doubt_are_offered_both_ways_and_then_assessed():
    rows = [f"{row % 12 + 1:02}/{row // 12 + 1:02}/2024,{row % 5},{row >= 72}" for row in range(144)]
    app = upload(page("lab", "domain=own"), "Data table", "\n".join(["when,x,late", *rows]).encode())
    assert "Left out until you say" in said(app)
    app = ran(labelled(app.button, "Read dates with the day first").click())
    assert "Left out until you say" not in said(app)
    assert "Assessed allows" in said(app)


def test_a_column_that_gives_the_class_away_can_be_kept():
    rows = [f"{row % 7},{'gone' if row % 3 else 'here'},{'b' if row % 3 else 'a'}" for row in range(150)]
    app = upload(page("lab", "domain=own&assess=0"), "Data table", "\n".join(["x,status,y", *rows]).encode())
    assert "away: 'status'" in said(app)
    app = ran(labelled(app.button, "Keep “status”").click())
    assert "away: 'status'" not in said(app)
    assert "keep=('status',)" in snippet(app)
