"""Results print what matters first, and stay DataFrames."""

import pickle

import pandas as pd
import pytest

from cpest.common.notes import Note
from cpest.common.results import ResultFrame


@pytest.fixture
def plain():
    frame = pd.DataFrame({"rule": ["<b>a</b>", "b"], "estimate": [0.5, 0.25], "schema": ["{long}", "{long}"]})
    frame.attrs = {"summary": "<i>It</i> holds.", "notes": ["An aside.", Note("<img> is left out.", warns=True)]}
    return frame


def test_the_sentence_and_the_warning_come_before_the_main_columns(plain):
    result = ResultFrame.of(plain, ["rule", "estimate"])
    result["mine"] = [1, 2]
    lines = repr(result).splitlines()
    assert lines[:2] == ["<i>It</i> holds.", "Warning: <img> is left out."]
    assert (lines[2].split(), lines[-1]) == (["rule", "estimate", "mine"], "Further columns: schema.")
    html = result._repr_html_()
    assert "&lt;i&gt;It" in html
    assert not any(text in html for text in ("<i>", "<b>", "<img", "{long}"))


def test_it_pickles_slices_and_saves_as_a_data_frame(plain):
    result = ResultFrame.of(plain, ["rule"])
    assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
    assert result.to_csv() == plain.to_csv()
    assert repr(result[["schema"]].head(1)) == repr(plain[["schema"]].head(1))
    pd.testing.assert_frame_equal(result, plain)
