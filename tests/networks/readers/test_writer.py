import re

import numpy as np
import pytest

from cpest import networks
from cpest.networks.readers.writer import bif_text, write_network
from tests.conftest import refusal

STATES = {
    "bili (mg/dl)": ("≤ 1", "1 to 2.5", "> 2.5"),
    "table": ("a b", "a_b", "a,b", "default"),
    "1": ("0", "-1", "1.5"),
    'é "x" }; // y': ("平静", "阵风\n", ""),
}
PARENTS = {"1": ("table", "bili (mg/dl)"), 'é "x" }; // y': ("1",)}


@pytest.fixture
def awkward():
    graph, rng = networks.Network(STATES, PARENTS), np.random.default_rng(0)
    tables = {name: rng.dirichlet([0.1] * len(STATES[name]), graph.shape(name)[:-1]) for name in STATES}
    return networks.Network(STATES, PARENTS, tables)


def test_awkward_names_and_all_digits_come_back(awkward, tmp_path):
    write_network(awkward, tmp_path / "net.bif")
    net = networks.read_network(tmp_path / "net.bif")
    assert (net.states, net.notes) == (STATES, [])
    for name in STATES:
        assert net.family(name) == awkward.family(name)
        np.testing.assert_allclose(net.tables[name], awkward.tables[name], rtol=1e-15)


def test_without_its_comments_the_file_has_only_plain_names(awkward):
    net = networks.read_network(re.sub("//.*", "", bif_text(awkward)))
    assert net.states == {
        "bili_mg_dl": ("le_1", "s_1_to_2.5", "gt_2.5"),
        "v_table": ("a_b_2", "a_b", "a_b_3", "s_default"),
        "v_1": ("0", "-1", "s_1.5"),
        "e_x_y": ("s_", "s__2", "s__3"),
    }


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_pyagrum_reads_the_same_tables(awkward, tmp_path):
    import pyagrum

    write_network(awkward, tmp_path / "net.bif")
    loaded = pyagrum.loadBN(str(tmp_path / "net.bif"))  # Its tables live only as long as it does.
    table = loaded.cpt("v_1")
    for row, column in np.ndindex(4, 3):
        assert table[{"v_table": row, "bili_mg_dl": column}] == pytest.approx(
            awkward.tables["1"][row, column], abs=1e-6
        )


def test_what_cannot_be_written_or_restored(awkward, tmp_path):
    assert "only a graph" in refusal(write_network, networks.Network(STATES, PARENTS), tmp_path / "net.bif")
    assert "Cannot write" in refusal(write_network, awkward, tmp_path / "nowhere/net.bif")
    assert "is damaged" in refusal(networks.read_network, bif_text(awkward).replace('"variable":', "", 1))


def test_bins_that_the_states_do_not_name_survive_writing(tmp_path):
    text = "bnet b { node depth { discrete = FALSE; states = (low, high); levels = (0, 10, 20); probs = (.5, .5); }; };"
    write_network(networks.read_network(text.encode()), tmp_path / "net.bif")
    net = networks.read_network(tmp_path / "net.bif")
    assert [net.place_of("depth", number) for number in (0, 10, 20)] == [0, 1, 1]
