"""Whatever happens to a file, reading it gives a sound result or an InputError."""

from contextlib import suppress

import pytest

import cpest
from tests.conftest import SAMPLES, STORED
from tests.damage import damaged


@pytest.mark.parametrize(
    "path", [*sorted(SAMPLES.glob("rules/*")), *sorted(STORED.glob("rules-*"))], ids=lambda path: path.name
)
def test_rules(path):
    for content in damaged(path):
        with suppress(cpest.InputError):
            table = cpest.read_rules(content, skip_bad_rows=True)
            assert ((table.r >= 0) & (table.r <= table.n) & ~(table.prior <= 0) & ~(table.prior >= 1)).all()
        with suppress(cpest.InputError):
            assert cpest.count_rules(content, SAMPLES / "passengers.csv", skip_bad_rows=True).n.max() <= 8
