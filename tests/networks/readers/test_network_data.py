import pandas as pd
import pytest

from cpest import networks
from cpest.networks.readers.edges import format_edges
from cpest.tables.data import read_data_table
from tests.conftest import SAMPLES, refusal

LAWN = networks.read_network(SAMPLES / "networks/lawn.bif")
ORCHARD = SAMPLES / "tables/orchard.csv"
CLINIC = "id,ill,bili\n" + "".join(f"p{i},{'ny'[i % 2]},{i / 2 if i != 3 else 'n.d.'}\n" for i in range(14))


def edges_of(text, table=ORCHARD):
    net, _ = networks.network_from_edges(text, table)
    return {(parent, child) for child, parents in net.parents.items() for parent in parents}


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


def test_incomplete_rows_can_be_kept_but_unknown_states_cannot():
    text = "rain,sprinkler,wet\nNone,NA,NA\n?,,True\n"
    data = networks.read_data(text, LAWN, keep_incomplete=True)
    assert data.isna().to_numpy().tolist() == [[False, False, True], [True, True, False]]
    assert data.attrs["notes"] == ["2 of 2 rows have missing values: 1 in 'rain', 1 in 'sprinkler', 1 in 'wet'."]
    assert "'snow' is not one of" in refusal(networks.read_data, text + "snow,,", LAWN, keep_incomplete=True)
    assert len(networks.read_data(text + "snow,,True", LAWN, keep_incomplete=True, missing=["snow"])) == 3


def test_states_that_bnlearn_rewrote_still_match_their_data():
    net = networks.read_network(SAMPLES / "networks/bnlearn_intervals.bif")
    data = networks.read_data(SAMPLES / "tables/binned.csv", net)
    assert data["depth"].value_counts(sort=False).tolist() == [29, 31]
    assert "'(0,24]' as '_0_24]'" in data.attrs["notes"][0]


def test_a_table_without_a_header_needs_names():
    path = SAMPLES / "tables/no_header.data"
    assert "first row was read as data" in refusal(networks.network_from_edges, "sand -> fails", path)
    assert len(networks.network_from_edges("b -> d", path, names=list("abcd"))[1]) == 60


def test_cut_points_a_stray_word_and_an_identifier():
    assert "Row 5, column bili: the value is missing ('n.d.')" in refusal(
        networks.network_from_edges, "ill -> *", CLINIC
    )
    net, data = networks.network_from_edges("ill -> *", CLINIC, cuts={"bili": [1, 2.5]}, keep_incomplete=True)
    assert net.states == {"ill": ["n", "y"], "bili": ["≤ 1", "1 to 2.5", "> 2.5"]}
    assert data["bili"].value_counts(sort=False, dropna=False).tolist() == [3, 2, 8, 1]
    assert net.places({"bili": 5.0}) == net.places({"bili": "> 2.5"}) == {"bili": 2}
    notes = " ".join(data.attrs["notes"])
    assert "'n.d.' in row 5" in notes
    assert "ID-like, with too many different values to learn from: 'id'" in notes
    pd.testing.assert_frame_equal(networks.read_data(read_data_table(CLINIC), net, keep_incomplete=True), data)


@pytest.mark.parametrize(
    "text",
    [
        (SAMPLES / "networks/edges_modelstring.txt").read_text(),
        (SAMPLES / "networks/edges_tuples.txt").read_text(),
        'soil, "shade" --> crop',
        "soil → crop; Shade => crop\r\n",
        '[1] "[soil][shade][crop|soil:shade]"',
        "OutEdgeView([('soil', 'crop'), ('shade', 'crop')])",
        'edges = [\n  ["soil", "crop"],\n  # ("depth", "crop"),\n  ["shade", "crop"],\n]',
        "(soil, crop)\n(shade, crop)",
        'digraph "my net" {\n rankdir=LR; node [shape=box]\n // depth -> crop\n {soil shade} -> crop [label="a]"]\n}',
        "strict digraph { subgraph cluster_a { label=x; soil->crop } shade->crop }",
        "dag {\ncrop [outcome]\nsoil -> crop\nshade -> crop\n}",
        "from,to\nsoil,crop\nshade,crop",
        '"","from","to","strength"\n"1","soil","crop",0.9\n"2","shade","crop",0.8',
        '     from    to    \n[1,] "soil"  "crop"\n[2,] "shade" "crop"',
        "Target\tSource\ncrop\tsoil\ncrop\tshade",
        "  source target\n0   soil   crop\n1  shade   crop",
    ],
)
def test_every_notation_gives_the_same_edges(text):
    assert edges_of(text) == {("soil", "crop"), ("shade", "crop")}


def test_dot_keeps_variables_without_edges():
    net, _ = networks.network_from_edges((SAMPLES / "networks/edges_other.txt").read_text(), ORCHARD)
    assert net.parents == {"crop": ["depth", "soil"], "depth": [], "shade": [], "soil": []}


def test_a_star_can_be_the_parents():
    assert edges_of("* -> crop") == {("depth", "crop"), ("soil", "crop"), ("shade", "crop")}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph { soil -- crop }", "must have one direction"),
        ("digraph { soil -> crop", "never closed"),
        ("digraph { soil -> crop [dir=back] }", "must have one direction"),
        ("[('soil', 'crop'), ('shade',)]", "is not a pair"),
        ("from,to\nsoil,crop\ncrop,soil", "cycle"),
        ("from,to\nsoil,crop\nshade", "Row 3 has 1 cell"),
        ("soil ->", "Edge 1"),
        (" ", "Type at least one edge"),
        (None, "must be text"),
    ],
)
def test_edges_that_cannot_be_used(text, message):
    assert message in refusal(edges_of, text)


def test_edges_can_be_written_for_any_names():
    names = ["a, b", "x -> y", 'say "hi"', "*", "p;q", "[mg]", "it's", "digraph {", "back\\slash"]
    parents = {name: names[:place][-2:] for place, name in enumerate(names)} | {"from to": []}
    table = pd.DataFrame(dict.fromkeys(parents, ("u", "v")))
    assert networks.network_from_edges(format_edges(parents), table)[0].parents == parents
