import os
import shutil
import time
from pathlib import Path

import pytest
from hypothesis import settings

import cpest
from cpest.data import PROTEIN_RULES

HERE = Path(__file__).parent
SAMPLES, REFERENCE, STORED = HERE / "samples", HERE / "reference", HERE / "stored"
PATIENCE = 180  # Seconds. The dashboard's workers give way to all else, so a busy machine holds them up for long.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture
def proteins():
    return cpest.read_rules(PROTEIN_RULES)


def until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def refusal(function, *arguments, **options):
    with pytest.raises(cpest.InputError) as caught:
        function(*arguments, **options)
    return str(caught.value)


@pytest.fixture
def downloads(monkeypatch):
    """What each download button would give, by file name."""
    import streamlit as st

    offered, button = {}, st.download_button

    def offer(label, data, name, *more, **options):
        offered[name] = data
        return button(label, data, name, *more, **options)

    monkeypatch.setattr(st, "download_button", offer)
    return offered


def program(*names):
    """The path of the first of these programs that is installed. Without any, the test is skipped, or fails in CI."""
    for name in names:
        if path := shutil.which(name):
            return path
    return (pytest.fail if os.environ.get("CI") else pytest.skip)(f"NO {names[0].upper()}: install it for this test.")
