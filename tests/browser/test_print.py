"""Every handout, printed on A4 and on Letter, has all the words and numbers that it has on the screen."""

import re
import subprocess
import unicodedata
from collections import Counter

import pytest
from starlette.datastructures import QueryParams

from cpest.ui.classroom.file import answer_key
from cpest.ui.classroom.routes import WRITERS
from cpest.ui.marks.gradebook import mark
from cpest.ui.marks.slides import pictures_file
from tests.browser.conftest import download, visit
from tests.browser.test_lessons import guess
from tests.conftest import STORED, program

ADDRESSES = [
    "/?noise=0.1&pin=18_20_0.3_0_0_0.025_unit_exact_2_4000_1000",
    "/?view=needed",
    "/table",
    "/table?view=compare",
    "/rules",
    "/rules?view=error",
    "/lab",
    "/ml-gap",
    "/ml-gap?view=many&size=20",
    "/network",
    "/lessons?lesson=base-rate",
    "/lessons?lesson=significance",
]
# The text that is laid out, but for the controls, which paper does without.
TEXTS = """() => {
    const texts = [];
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
        const parent = walker.currentNode.parentElement;
        const skipped = parent.closest("button, select, aside, title, .cp-unseen, #js-plotly-tester");
        if (!skipped && parent.checkVisibility()) texts.push(walker.currentNode.data);
    }
    return texts.join(" ");
}"""


def words(text):
    return Counter(re.findall(r"[a-z]{3,}|\d+(?:\.\d+)?", unicodedata.normalize("NFKC", text).lower()))


def assert_prints_whole(page, folder, margin="10mm"):
    """The labels of a chart's axes and marks count too, so a chart that is cut at the margin fails."""
    page.wait_for_function("[...document.querySelectorAll('.cp-plot')].every((p) => !p.offsetParent || p.data)")
    page.evaluate("async () => { for (const _ of [1, 2, 3]) await new Promise(requestAnimationFrame); }")
    on_screen = words(page.evaluate(TEXTS))
    assert on_screen.total() > 50
    for paper in ("A4", "Letter"):
        page.pdf(path=folder / f"{paper}.pdf", format=paper, margin=dict.fromkeys(["left", "right"], margin))
        command = [program("pdftotext"), "-raw", folder / f"{paper}.pdf", "-"]
        printed = subprocess.run(command, capture_output=True, encoding="utf-8", check=True).stdout
        assert on_screen - words(printed) == {}, paper


@pytest.mark.parametrize("address", ADDRESSES)
def test_a_pages_handout(page, offline, address, tmp_path):
    visit(page, address)
    offline.goto(download(page, "Download handout", tmp_path).as_uri())
    if address.startswith("/lessons"):
        guess(offline, address.partition("=")[2])
    assert_prints_whole(offline, tmp_path)


def test_a_pinned_table_fits_a_sheet_without_margins(offline, tmp_path):
    settings = "r=31&n=140&noise=0.1&pin=18_120_0.2_0.1_0.05_0.025_m_winkler_2_4000_1000"
    (tmp_path / "handout.html").write_bytes(WRITERS["explorer"](QueryParams(settings)))
    offline.goto((tmp_path / "handout.html").as_uri())
    assert_prints_whole(offline, tmp_path, margin="0")


def test_the_answer_key_and_the_pictures_of_a_class(offline, tmp_path):
    marks = mark((path.name, path.read_bytes()) for path in STORED.glob("answers-*.txt"))
    for name, content in (("key.html", answer_key()), ("pictures.html", pictures_file(marks))):
        (tmp_path / name).write_bytes(content)
        offline.goto((tmp_path / name).as_uri())
        assert_prints_whole(offline, tmp_path)
