import numpy as np
import pytest

from cpest import networks
from tests.conftest import SAMPLES, refusal

NETWORKS = SAMPLES / "networks"


def edited(name, old, new):
    text = (SAMPLES / "networks" / name).read_text()
    assert old in text
    return text.replace(old, new, 1).encode()


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("networks/lawn*")), ids=lambda path: path.name)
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
        ("lawn.bif", "0.4, 0.6", "0, 0", "the row for rain = None, sprinkler < 5 is all zeros"),
        ("lawn.dne", "kind = NATURE", "kind = DECISION", "Line 19: 'rain' is of the type 'decision'"),
        ("lawn.dne", "probs = (0.5, 0.3, 0.2)", 'equation = "p (sprinkler | ) = 1"', "Equation to Table"),
        ("hugin-class.net", "node a {", "instance i : other (; x = y) { }\nnode a {", "Line 6: 'i' is an instance"),
        ("hugin-class.net", "class lawn", "class other { }\nclass lawn", "Only a single, flat class"),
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


@pytest.mark.parametrize(
    ("name", "full"),
    [
        ("net.bif.gz", 0.69),
        ("net.dne", 0.69),
        ("xmlbif_0_2.xml", 0.69),
        ("spaces_in_ids.xdsl", 0.69),
        ("interval_states.bif", 0.69),
        ("zero_rows.bif", 0.9),
    ],
)
def test_files_as_people_bring_them(name, full):
    assert networks.probability(networks.read_network(NETWORKS / name), {"sail": "full"}) == pytest.approx(full)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("net.uai", "a UAI file. In pyAgrum"),
        ("net.dsc", "a .dsc file. In R's bnlearn"),
        ("noisymax.xdsl", "'b' is a noisy-MAX node"),
        ("hugin-expression.net", "Line 5: the table of 'b' is given by an expression"),
        ("edges_tuples.txt", "any of the formats BIF, Hugin .net, Netica .dne, XMLBIF, GeNIe .xdsl"),
    ],
)
def test_what_is_not_read_is_named(name, message):
    assert message in refusal(networks.read_network, NETWORKS / name)


def test_an_encoding_can_be_named():
    assert networks.read_network(NETWORKS / "east_asian.bif", encoding="gbk").states["wind"] == ("平静", "阵风")


def test_pyagrums_xdsl_agrees_with_its_xmlbif():
    xdsl, xmlbif = (networks.read_network(NETWORKS / f"pyagrum.{suffix}") for suffix in ("xdsl", "bifxml"))
    assert xdsl.tables["b"][0, 1] == pytest.approx([0.344, 0.3361, 0.2873, 0.0326], abs=1e-4)
    axes = [xmlbif.family("b").index(name) for name in xdsl.family("b")]
    assert xdsl.tables["b"] == pytest.approx(xmlbif.tables["b"].transpose(axes), abs=1e-5)
    assert "pyAgrum" in xdsl.notes[0]


def test_a_flat_hugin_class_with_an_empty_model():
    net = networks.read_network(edited("hugin-class.net", "{ data = ((", "{ model_data = ( ); data = (("))
    assert net.tables["b"].tolist() == [[0.9, 0.1], [0.2, 0.8]]


def test_rows_of_zeros_that_cannot_occur_get_a_note():
    assert "made uniform in 'sail'" in networks.read_network(NETWORKS / "zero_rows.bif").notes[0]


def test_neticas_function_tables_and_levels():
    net = networks.read_network("""bnet flow {
        node season { discrete = TRUE; numstates = 3; parents = (); probs = (0.2, 0.3, 0.5); };
        node flow { discrete = FALSE; levels = (0, 10, INFINITY); parents = (season); functable = (5, 10, #1); };
        node flood { states = (yes, no); parents = (flow); functable = (no, yes); };
    };""")
    assert net.states["flow"] == ("[0, 10)", "[10, inf]")
    assert networks.probability(net, {"flood": "yes"}) == pytest.approx(0.8)
    assert networks.probability(net, {"season": "state0"}, {"flow": 9.5}) == pytest.approx(1)


def test_pyagrum_s_bare_intervals_are_states_and_bins():
    net = networks.read_network(
        b"net { }\nnode d { states = ([0;1.5[ [1.5;3] ); }\npotential (d) { data = (0.4 0.6); }"
    )
    assert net.states == {"d": ("[0;1.5[", "[1.5;3]")}
    assert [net.place_of("d", number) for number in (0, 1.5, 3, 4)] == [0, 1, 1, None]


def test_a_binary_file_is_told_how_to_become_text():
    assert "save it there as .dne or .net" in refusal(networks.read_network, bytes(range(256)) * 8)
