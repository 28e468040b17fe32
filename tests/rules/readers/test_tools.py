import pandas as pd
import pytest
from numpy import nan

import cpest
from cpest.rules.readers import recognition
from cpest.rules.readers.reading import Printed, Reading
from cpest.tables.faults import Faults
from tests.conftest import SAMPLES, refusal

# Worked out from each sample: the format, the number of rules, and the first one's class, r, n and P(C).
FIRST_RULES = {
    "weka-jrip.txt": ("JRip", 3, "yes", 9, 10, 0.4),
    "weka-part.txt": ("PART", 3, "no", 48.25, 50.5, 0.6),
    "weka-j48.txt": ("J48", 3, "yes", 32, 40, 0.4),
    "weka-apriori.txt": ("Apriori", 2, "survived=no", 36, 40, 0.6),
    "c50-rules.txt": ("C5.0 rules", 2, "no", 50, 52, 0.6),
    "c50-tree.txt": ("C5.0 tree", 4, "yes", 32, 40, 0.4),
    "scikit-learn.txt": ("scikit-learn", 3, "yes", 32, 40, 0.4),
    "orange.txt": ("Orange", 3, "no", 50, 52, 0.6),
    "orange-report.html": ("Orange", 3, "no", 50, 52, 0.6),
    "rulekit.txt": ("RuleKit", 2, "no", 50, 52, 0.6),
    "arules-write.csv": ("arules", 2, "survived=no", 36, 40, 0.6),
    "arules-csv2.csv": ("arules", 2, "survived=no", 36, 40, 0.6),
    "arules-inspect.txt": ("arules", 2, "survived=no", 36, 40, 0.6),
    "mlxtend.csv": ("mlxtend", 2, "survived=no", 36, 39, 58 / 97),
    "pysubgroup.csv": ("pysubgroup", 2, None, 32, 40, 0.4),
    "spmf.txt": ("SPMF", 2, "7", 36, 40, 0.6),
    "amie.txt": ("AMIE", 1, "spouse", 36, 40, nan),
    "amie-old.txt": ("AMIE", 2, "spouse", 36, 40, nan),
    "anyburl.txt": ("AnyBURL", 2, "spouse", 36, 40, nan),
}


def text_of(name):
    return (SAMPLES / "rules" / name).read_text("utf-8")


def read(name, **options):
    return cpest.read_rules(SAMPLES / "rules" / name, **options)


@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-16")])
@pytest.mark.parametrize("name", FIRST_RULES)
def test_an_export_is_recognised_by_its_content(name, saved):
    tool, size, label, *numbers = FIRST_RULES[name]
    table = cpest.read_rules(saved(text_of(name)))
    assert tool in table.attrs["format"]
    assert (len(table), table.iloc[0].get("class")) == (size, label)
    assert table[["r", "n", "prior"]].iloc[0].tolist() == pytest.approx(numbers, nan_ok=True)


def test_text_copied_from_a_web_page_or_a_terminal():
    text = text_of("weka-j48.txt").replace(" ", "\xa0").replace("female", "\x1b[32mfemale\x1b[0m")
    assert cpest.read_rules(text.encode()).equals(read("weka-j48.txt"))


@pytest.mark.parametrize(
    ("name", "row", "path"),
    [
        ("weka-j48.txt", 2, "sex = male AND age > 12"),
        ("c50-tree.txt", 2, "sex = male AND age <= 12 AND deck = lower"),
        ("scikit-learn.txt", 1, "sex_male > 0.50 AND age <= 12.50"),
        ("arules-inspect.txt", 0, "{sex=male,deck=lower} => {survived=no}"),
    ],
)
def test_a_rule_keeps_its_whole_text(name, row, path):
    assert read(name).rule[row] == path


@pytest.mark.parametrize(
    ("name", "warning"),
    [
        ("weka-jrip.txt", "earlier rules"),
        ("weka-apriori.txt", "rounded"),
        ("anyburl.txt", "samples"),
        ("mlxtend.csv", "N = 97 is inferred"),
        ("orange.txt", "taken to be sorted"),
    ],
)
def test_what_could_mislead_is_said(name, warning):
    assert warning in " ".join(read(name).attrs["notes"])


def test_an_orange_rules_class_need_not_be_its_majority():
    assert read("orange.txt")[["r", "n"]].iloc[1].tolist() == [1, 3]


def test_rounded_supports_ask_for_n():
    rounded = pd.read_csv(SAMPLES / "rules/mlxtend.csv", index_col=0).round(3)
    assert "Give N" in refusal(cpest.read_rules, rounded)
    assert cpest.read_rules(rounded, total=97).n.tolist() == [39, 40]


def test_mlxtends_frame_goes_straight_in():
    shares = {"antecedent support": 39 / 97, "consequent support": 58 / 97, "support": 36 / 97}
    frame = pd.DataFrame({"antecedents": [frozenset({"b", "a"})], "consequents": [frozenset({"c"})], **shares})
    assert cpest.read_rules(frame)[["rule", "r", "n"]].iloc[0].tolist() == ["{a, b} => {c}", 36, 39]


@pytest.mark.parametrize("name", ["wittgenstein.txt", "imodels.csv"])
def test_an_export_without_counts_says_how_to_get_them(name):
    message = refusal(read, name)
    assert "holds no counts" in message
    assert "take" in message


def test_a_lone_column_name_is_not_trusted():
    assert "Found no counts" in refusal(cpest.read_rules, b"rule,support,n\na,3,4")


@pytest.mark.parametrize(
    "name",
    [name for name in FIRST_RULES if name.endswith(".txt") and name not in ("amie.txt", "amie-old.txt")],
)
def test_rules_that_lost_their_line_breaks_are_refused(name):
    assert "line breaks" in refusal(cpest.read_rules, " ".join(text_of(name).split("\n")).encode())


@pytest.mark.parametrize(
    "text",
    [
        "Dear Ann,\nhere are the rules, as promised.\nBye, Bob",
        '{"model": "tree",\n "depth": 3}',
        "one word\n",
        "digraph {\na -> b\n}",
        "INFO 12 start\nINFO 13 done\nWARN 14 late",
    ],
)
def test_text_that_is_not_recognised_says_so_and_lists_what_is(text):
    with pytest.raises(cpest.InputError, match=r"not recognised.*rpart, partykit, Weka") as caught:
        cpest.read_rules(text)
    assert caught.value.remedy is None


MINED = pd.DataFrame(
    {
        "antecedents": [frozenset({"whole milk"}), frozenset({"sour cream", "(0, 5]"})],
        "consequents": [frozenset({"rye bread"}), frozenset({"tea"})],
        "antecedent support": [39 / 97, 40 / 97],
        "support": [36 / 97, 32 / 97],
        "confidence": [36 / 39, 32 / 40],
    }
)


@pytest.mark.parametrize(
    "text",
    [
        MINED.to_string(),
        MINED.to_string(index=False),
        MINED.to_string(line_width=50),
        MINED.to_string(justify="left"),
        "\n".join(" ".join(line.split()) for line in MINED.to_string().split("\n")),
        "|lhs|rhs|supp|conf|\n|:--|---|--:|---|\n| whole milk | rye bread | .371 | .923 |\n| a | tea | .33 | .8 |",
        f"{'rules':>30}\n1 {'{whole milk} => {rye bread}':>28}\n2 {'{a} => {tea}':>28}\n"
        "  support confidence\n1   0.371      0.923\n2   0.330      0.800",
    ],
    ids=["pandas", "no index", "wrapped", "left", "spaces lost", "Markdown", "R wrapped"],
)
def test_a_printed_table(text):
    table = cpest.read_rules(text, total=97)
    assert table[["class", "r", "n"]].to_numpy().tolist() == [["rye bread", 36, 39], ["tea", 32, 40]]
    assert table.rule[0] == "{whole milk} => {rye bread}"


def test_a_print_that_leaves_rows_or_columns_out_says_so():
    long = pd.concat([MINED] * 5, ignore_index=True).to_string(max_rows=4, show_dimensions=True)
    assert "leaves rules out" in cpest.read_rules(long, total=97).attrs["notes"][0]
    assert "left columns out" in refusal(cpest.read_rules, MINED.assign(lift=1).to_string(max_cols=2))


def test_n_is_inferred_from_support_and_confidence_alone():
    assert cpest.read_rules(MINED.drop(columns="antecedent support")).n.tolist() == [39, 40]


def test_early_mlxtend_meant_the_antecedents_support():
    early = MINED.drop(columns="support").set_axis(["antecedants", "consequents", "support", "confidence"], axis=1)
    assert cpest.read_rules(early, total=97)[["r", "n"]].to_numpy().tolist() == [[36, 39], [32, 40]]


def test_cpests_own_columns_keep_their_meaning_beside_support_and_confidence():
    table = cpest.read_rules(b"rule,class,support,confidence,prior\nage > 3,yes,0.4,0.8,0.3", total=60)
    assert table[["class", "r", "n", "prior"]].iloc[0].tolist() == ["yes", 24, 30, 0.3]


def test_a_rules_two_sides_give_its_text_whichever_columns_hold_the_counts():
    content = b"antecedent,consequent,hits,misses\nsand,fails,3,1"
    assert "Say which columns" in refusal(cpest.read_rules, content)
    assert cpest.read_rules(content, columns={"r": "hits", "wrong": "misses"}).rule[0] == "{sand} => {fails}"


def test_a_bad_row_of_measures_is_named_by_the_files_columns_and_can_be_left_out():
    content = b"lhs,rhs,support,confidence\na,b,0.4,0.8\nc,d,0.3,0.6\ne,f,,0.5\nTotal,,1.7,1.9"
    message = refusal(cpest.read_rules, content, total=60)
    assert "Row 4, column support: the value is missing" in message
    assert "Row 5, column confidence: 1.9 is outside [0, 1]" in message
    assert cpest.read_rules(content, total=60, skip_bad_rows=True).r.tolist() == [24, 18]


def test_percentages_need_their_sign():
    assert "% sign" in refusal(cpest.read_rules, b"rule,support,confidence\na => b,12.5,80", total=200)
    assert cpest.read_rules(b"rule,support %,confidence %\na => b,12,80", total=200).n.tolist() == [30]


def test_an_orange_order_that_cannot_be_told_is_asked_for():
    text = "IF a==1 THEN y=p  [4, 4, 0]\nIF a==2 THEN y=q  [0, 1, 3]"
    assert "Give the class order" in refusal(cpest.read_rules, text)
    assert cpest.read_rules(text, class_order=["o", "p", "q"]).r.tolist() == [4, 3]


@pytest.mark.parametrize(
    ("text", "tool"),
    [
        ("a = x: yes (3.0)\na = y: no (4.0/1.0)", "J48"),
        ("a = x: yes (3.0)\n\nb = y: no (4.0/1.0)", "PART"),
        ("a = x : yes (3/0)\na = y : no (4/1)", "RandomTree"),
        ("a = x : yes (2/0) [1/0]\na = y : no (3/0) [1/1]", "REPTree"),
        ("a = x: yes (3)\na = y: no (4/1)", "C5.0"),
        ("2) a=x 3 0 yes (0 1) *\n3) a=y 4 1 no (0.75 0.25) *", "rpart"),
    ],
)
def test_an_excerpt_without_its_heading(text, tool):
    table = cpest.read_rules(text)
    assert tool in table.attrs["format"]
    assert table[["r", "n"]].to_numpy().tolist() == [[3, 3], [3, 4]]


def test_a_new_format_is_one_entry(monkeypatch):
    def read_hits(lines, options):
        r, n = map(float, lines[1].split("/"))
        return Reading.of([{"row": 2, "rule": "all", "r": r, "n": n}], Faults())

    entry = Printed(name="a list of hits", tool="Hits", sign="^HITS$", read=read_hits)
    monkeypatch.setattr(recognition, "FORMATS", [*recognition.FORMATS, entry])
    table = cpest.read_rules("## HITS\n## 3/4")
    assert (table.attrs["format"], table.n[0]) == ("a list of hits", 4)
    assert "Hits" in refusal(cpest.read_rules, "something\nelse")
