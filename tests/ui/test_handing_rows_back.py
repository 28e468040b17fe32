"""The pages hand the user's rows back in their places and in their style."""

import codecs

from tests.pages import page, upload

LIST = b"rule,r,n,estimate,lower,upper\nx > 50 => y = yes,20,50,0.38,0.26,0.51\n"


def test_new_rows_come_back_as_they_came(downloads):
    app = upload(page("table", "view=rows"), "Use a saved list instead", LIST, "list.csv")
    upload(app, "Upload new rows", "x;wer;Saldo\n1;Zoë;-\n;;\n99;Jörg;-65,92\n60;=1+1;3\n".encode("cp1252"), "new.csv")
    content = downloads["cpest-new-rows.csv"]()
    assert content.startswith(codecs.BOM_UTF8)
    rows = [line.split(";") for line in content.decode().splitlines()[1:]]
    assert [row[:3] for row in rows] == [["1", "Zoë", "-"], [""] * 3, ["99", "Jörg", "-65,92"], ["60", "'=1+1", "3"]]
    assert ["0,38" in row for row in rows] == [False, False, True, True]
