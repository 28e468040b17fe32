"""Files as people bring them. samples/cases/expected.json has a call for each, and its right result.

A result must have `rules` rows, the rows of `has`, the `value` and the `note`. `refusal` asks for an InputError that
matches it, and `or_refusal` and `or_note` are other outcomes that will do.
"""

import json
import re

import pandas as pd
import pytest

import cpest
from cpest import lab, networks
from tests import models
from tests.conftest import SAMPLES

CASES = json.loads((SAMPLES / "cases/expected.json").read_text("utf-8"))


def label(text):
    return str(text).split("=")[-1].strip(" {}")


def fits(row, wanted):
    return all(label(row[k]) == label(v) if k == "class" else abs(row[k] - v) < 0.011 for k, v in wanted.items())


@pytest.mark.parametrize("name", CASES)
def test_case(name, monkeypatch, tmp_path):
    def bif_text(net):
        networks.write_network(net, tmp_path / "net.bif")
        return (tmp_path / "net.bif").read_text("utf-8")

    case = CASES[name]
    monkeypatch.chdir(SAMPLES / "cases")
    names = {public: getattr(cpest, public) for public in cpest.__all__}
    names |= {"lab": lab, "networks": networks, "models": models, "pd": pd, "re": re, "bif_text": bif_text}
    try:
        result = eval(case["call"], names)
    except cpest.InputError as error:
        pattern = case.get("refusal") or case.get("or_refusal")
        without_file_names = re.sub(r"'[\w-]+\.\w+'", "", str(error))
        assert pattern and re.search(pattern, without_file_names, re.IGNORECASE)
        return

    assert "refusal" not in case
    notes = " ".join(getattr(result, "attrs", {}).get("notes", []))
    if "or_note" in case and re.search(case["or_note"], notes, re.IGNORECASE):
        return
    if "note" in case:
        assert re.search(case["note"], notes, re.IGNORECASE)
    if "value" in case:
        assert result == pytest.approx(case["value"], abs=1e-4)
    if "rules" in case:
        assert len(result) == case["rules"]
    for wanted in case.get("has", []):
        assert any(fits(row, wanted) for row in result.to_dict("records")), wanted
