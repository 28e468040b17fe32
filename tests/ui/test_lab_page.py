"""The pages without a browser."""

from tests.pages import labelled, page, ran, said, upload


def test_the_lab_learns_from_ones_own_table():
    app = ran(labelled(page("lab").selectbox, "Domain").set_value("own"))
    content = "x,y\n" + "".join(f"{i},{'ab'[(i * 7 % 10 < 2) ^ (i < 100)]}\n" for i in range(200))
    assert "from 100 examples" in said(upload(app, "Data table", content.encode()))
