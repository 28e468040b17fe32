import numpy as np
import pytest

from cpest import networks
from tests.conftest import SAMPLES, refusal

LAWN = networks.read_network(SAMPLES / "networks/lawn.bif")


def edited(name, old, new):
    text = (SAMPLES / "networks" / name).read_text()
    assert old in text
    return text.replace(old, new, 1).encode()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("networks/*")), ids=lambda path: path.name)
def test_every_format_gives_the_same_network(path):
    net = networks.read_network(path)
    assert net.states == {"rain": ("None", "a lot"), "sprinkler": ("NA", "<5", "12+"), "wet": ("True", "False")}
    assert net.parents["wet"] == ("rain", "sprinkler")
    assert net.tables["wet"][..., 0] == pytest.approx(np.array([[0.1, 0.4, 0.7], [0.8, 0.95, 0.95]]))
    assert net.tables["rain"] == pytest.approx([0.8, 0.2])


def test_a_rounded_row_is_normalised_with_a_note():
    net = networks.read_network(edited("lawn.bif", "0.5, 0.3, 0.2", "0.333, 0.333, 0.333"))
    assert net.tables["sprinkler"] == pytest.approx([1 / 3] * 3)
    assert "'sprinkler'" in net.notes[0]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("lawn.bif", "( rain ) { table 0.8, 0.2;", "( rain | wet ) { default 0.8, 0.2;", "cycle"),
        ("lawn.bif", "| rain,", "| snow,", "Line 8: the table of 'wet' names the unknown variable 'snow'"),
        ("lawn.bif", "(None, NA)", "(Some, NA)", "Line 10: 'rain' has no state 'Some'"),
        ("lawn.bif", "0.4, 0.6;", "0.4;", "Line 11: the table of 'wet' has 1 number where 2 belong"),
        ("lawn.bif", "default 0.95, 0.05;", "", "the row for rain = a lot, sprinkler < 5 is missing"),
        ("lawn.bif", "0.4, 0.6", "-0.4, 1.4", "negative"),
        ("lawn.bif", "0.4, 0.6", "0.4, 0.3", "does not sum to 1"),
        ("lawn.bif", "0.05;\n}", "0.0", "Line 8: 'probability ( wet | rain, sprinkler )' is never closed"),
        ("lawn.net", "discrete node", "continuous node", "Line 4: 'wet' is of the type 'continuous'"),
        ("lawn.xml", 'TYPE="nature"', 'TYPE="decision"', "'rain' is of the type 'decision'"),
        ("lawn.xml", "<!ELEMENT", '<!ENTITY a "b"> <!ELEMENT', "entities"),
        ("lawn.xdsl", "<nodes>", '<nodes><utility id="gain"/>', "'gain' is of the type 'utility'"),
        ("lawn.xdsl", "</smile>", "", "cut short"),
    ],
)
def test_a_fault_gets_its_line_or_its_variable(name, old, new, message):
    assert message in refusal(networks.read_network, edited(name, old, new))


def test_a_huge_declared_table_is_refused_before_it_is_filled():
    names = [f"v{i}" for i in range(30)]
    text = "".join(f"variable {name} {{ type discrete [2] {{ a, b }}; }}\n" for name in names)
    text += "".join(f"probability ({name}) {{ table 0.5 0.5; }}\n" for name in names[1:])
    text += f"probability (v0 | {', '.join(names[1:])}) {{ default 0.5 0.5; }}"
    assert "the limit is 50,000,000" in refusal(networks.read_network, text.encode())


def test_none_na_and_true_are_states():
    data = networks.read_data(
        "My lawn\n\nWet;Rain;sprinkler;day\nTRUE;None;NA;1\nfalse;a lot;12+;2".encode("utf-16"), LAWN
    )
    assert data.to_numpy().tolist() == [["None", "NA", "True"], ["a lot", "12+", "False"]]
    assert "not used: 'day'" in data.attrs["notes"][-1]


def test_letter_case_is_not_guessed_when_two_states_fit():
    assert "'TRUE' is not one of" in refusal(
        networks.read_data, b"a\nTRUE", networks.Network({"a": ["True", "true"]}, {})
    )


def test_bad_rows_are_refused_or_left_out_on_request():
    content = b"rain,sprinkler,wet\nNone,NA,True\nNone,,True\nsnow,NA,True"
    message = refusal(networks.read_data, content, LAWN)
    assert "Row 3, column sprinkler: the value is missing" in message
    assert "Row 4, column rain: 'snow' is not one of the states 'None', 'a lot'" in message
    assert len(networks.read_data(content, LAWN, skip_bad_rows=True)) == 1


def test_typed_edges_take_states_from_the_data_and_bin_numbers():
    content = "a,b,x\n" + "".join(f"{i % 2},{'pq'[i // 6]},{i}\n" for i in range(12))
    net, data = networks.network_from_edges("a -> *\nb -> x", content.encode())
    assert net.parents == {"a": [], "b": ["a"], "x": ["a", "b"]}
    assert data.x.value_counts().to_dict() == {"≤ 3": 4, "3 to 7": 4, "> 7": 4}
    assert "Edge 1, 'a -> z': The data has no column 'z'" in refusal(
        networks.network_from_edges, "a -> z", content.encode()
    )
