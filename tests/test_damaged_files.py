"""Whatever happens to a file, reading it gives a sound result or an InputError."""

import random
from contextlib import suppress

import numpy as np
import pytest

import cpest
from cpest import networks
from tests.conftest import SAMPLES, STORED

ROUNDS = 24


def damaged(path):
    content, rng = path.read_bytes(), random.Random(path.name)
    for _ in range(ROUNDS // 3):
        yield content[: rng.randrange(len(content))]
        lines = content.split(b"\n")
        yield b"\n".join(rng.sample(lines, rng.randint(len(lines) - 1, len(lines))))
        cut = rng.randrange(len(content))
        yield (
            content[:cut]
            + rng.choice([b"", b"-", b"0", b"e999", b'"', b"(", b";", b"\n"])
            + content[cut + rng.randrange(4) :]
        )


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


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("networks/*")), ids=lambda path: path.name)
def test_networks(path):
    for content in damaged(path):
        with suppress(cpest.InputError):
            assert all(np.allclose(table.sum(axis=-1), 1) for table in networks.read_network(content).tables.values())


def test_network_data():
    net = networks.read_network(SAMPLES / "networks/lawn.bif")
    for content in damaged(SAMPLES / "lawn.csv"):
        with suppress(cpest.InputError):
            assert networks.read_data(content, net, skip_bad_rows=True).notna().all(axis=None)
