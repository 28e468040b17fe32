"""Each reader's time and memory at the usual size and at ten times that, and on small files that are awkward.

Run `python -m benchmarks.readers [WORD ...]`; words choose the cases whose names hold them. Each file is read in a
fresh process. Time is CPU time, and memory is the rise of the peak resident size, as Linux reports it.
"""

import gzip
import io
import multiprocessing
import re
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import xlsxwriter

import cpest
from cpest import networks
from cpest.tables.data import read_data_table
from cpest.tables.export import to_csv, to_xlsx

ROWS = 20_000  # The usual size of a data table, with six columns.
RULES = 10_000
LEAVES = 512
VARIABLES = 100  # Each has four states and up to three parents.

Content = str | bytes


@dataclass(frozen=True)
class Case:
    name: str
    size: int
    make: Callable[[int], Content]
    read: Callable[[bytes], object]


# Data tables


@cache
def patients(rows: int) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "id": [f"p{row}" for row in range(rows)],
            "age": rng.integers(18, 90, rows),
            "dose": rng.random(rows).round(4),
            "town": rng.choice(["Oslo", "Lima", "Köln"], rows),
            "smoker": rng.choice(["yes", "no"], rows),
            "ill": rng.choice(["yes", "no"], rows),
        }
    )


def patients_csv(rows: int) -> bytes:
    return to_csv(patients(rows))


def arff(rows: int) -> str:
    attributes = "".join(f"@attribute {name} string\n" for name in patients(rows))
    return f"@relation patients\n{attributes}@data\n{patients(rows).to_csv(index=False, header=False)}"


def workbook(stray: str | None = None, unwanted_rows: int = 0) -> bytes:
    """A table of 50 rows, with a stray cell or a second sheet."""
    with xlsxwriter.Workbook(file := io.BytesIO()) as book:
        sheet, log = book.add_worksheet("Data"), book.add_worksheet("Log")
        for number, row in enumerate([list(patients(50)), *patients(50).to_numpy().tolist()]):
            sheet.write_row(number, 0, row)
        if stray:
            sheet.write(stray, "oops")
        for number in range(unwanted_rows):
            log.write_row(number, 0, range(number, number + 10))
    return file.getvalue()


def wide(columns: int) -> bytes:
    return to_csv(pd.DataFrame(np.random.default_rng(0).random((300, columns)).round(5)).add_prefix("x"))


def read_table(content: bytes) -> object:
    return read_data_table(content).summary()


def naive_bayes(content: bytes) -> object:
    return networks.network_from_edges("ill -> *", content)


# Rules


def lines(template: str, head: str = "") -> Callable[[int], str]:
    """A file with one line for each rule, in which {i} is the rule's number."""
    return lambda rules: head + "".join(template.replace("{i}", str(i)) + "\n" for i in range(1, rules + 1))


def branches(low: int, high: int, depth: int = 0) -> Iterable[tuple[int, str, int]]:
    """A balanced tree over x in [low, high): each branch's depth, its test and its number of leaves."""
    middle = (low + high) // 2
    for test, start, end in ((f"x <= {middle}", low, middle), (f"x > {middle}", middle, high)):
        yield depth, test, end - start
        if end - start > 1:
            yield from branches(start, end, depth + 1)


def weka_tree(leaves: int) -> str:
    text = "J48 pruned tree\n------------------\n\n"
    for depth, test, size in branches(0, leaves):
        text += "|   " * depth + test + (": yes (10.0/1.0)\n" if size == 1 else "\n")
    return text


def scikit_learn_text(leaves: int) -> str:
    text = ""
    for depth, test, size in branches(0, leaves):
        text += "|   " * depth + f"|--- {test}\n"
        if size == 1:
            text += "|   " * (depth + 1) + "|--- weights: [1.00, 9.00] class: 1\n"
    return text


def scikit_learn_graphviz(leaves: int) -> str:
    from sklearn.tree import DecisionTreeClassifier, export_graphviz

    rng = np.random.default_rng(0)
    features, classes = rng.random((10 * leaves, 3)), rng.integers(2, size=10 * leaves)
    tree = DecisionTreeClassifier(max_leaf_nodes=leaves, random_state=0).fit(features, classes)
    return str(export_graphviz(tree, feature_names=["x", "y", "z"], class_names=["no", "yes"]))


def rpart(leaves: int) -> str:
    text = f"n= {10 * leaves}\n\nnode), split, n, loss, yval, (yprob)\n      * denotes terminal node\n\n"
    text += f"1) root {10 * leaves} {leaves} yes (0.1 0.9)\n"
    numbers = {-1: 1}
    for depth, test, size in branches(0, leaves):
        numbers[depth] = 2 * numbers[depth - 1] + (">" in test)
        split = test.replace(" <= ", "< ").replace(" > ", ">=")
        mark = " *" if size == 1 else ""
        text += f"{'  ' * (depth + 1)}{numbers[depth]}) {split} {10 * size} {size} yes (0.1 0.9){mark}\n"
    return text


def pmml(leaves: int) -> str:
    def node(predicate: str, low: int, high: int) -> str:
        size, middle = high - low, (low + high) // 2
        inner = f'<ScoreDistribution value="yes" recordCount="{9 * size}"/>'
        inner += f'<ScoreDistribution value="no" recordCount="{size}"/>'
        if size > 1:
            inner += node(f'<SimplePredicate field="x" operator="lessOrEqual" value="{middle}"/>', low, middle)
            inner += node(f'<SimplePredicate field="x" operator="greaterThan" value="{middle}"/>', middle, high)
        return f'<Node score="yes" recordCount="{10 * size}">{predicate}{inner}</Node>\n'

    return f'<PMML><TreeModel functionName="classification">{node("<True/>", 0, leaves)}</TreeModel></PMML>'


RULE_LISTS = {
    "cpest's columns": lines("x > {i},yes,18,20,0.3", "rule,class,r,n,prior\n"),
    "arules CSV": lines('"{x={i}} => {y=1}",0.36,0.9,0.4,1.5,36', "rules,support,confidence,coverage,lift,count\n"),
    "arules inspect()": lines("[{i}] {x={i}} => {y=1} 0.36 0.9 1.5 36", "  lhs rhs support confidence lift count\n"),
    "mlxtend": lines(
        "frozenset({'x{i}'}),frozenset({'y'}),0.4,0.6,0.36,0.9",
        "antecedents,consequents,antecedent support,consequent support,support,confidence\n",
    ),
    "efficient-apriori": lines("{x={i}} -> {y=1} (conf: 0.900, supp: 0.360, lift: 1.500, conv: 4.000)"),
    "pysubgroup": lines("x=={i},40,100,32,40", "subgroup,size_sg,size_dataset,positives_sg,positives_dataset\n"),
    "Weka JRip": lines("(x > {i}) => y=yes (10.0/1.0)", "JRIP rules:\n===========\n\n"),
    "Weka PART": lines("x > {i}: yes (10.0/1.0)\n", "PART decision list\n------------------\n\n"),
    "Weka Apriori": lines(" {i}. x={i} 40 ==> y=1 36    <conf:(0.9)> lift:(1.5)", "Apriori\n\nBest rules found:\n\n"),
    "Weka FPGrowth": lines("{i}. [x{i}=t]: 20 ==> [y=t]: 18   <conf:(0.9)> lift:(1.5)", "FPGrowth found 2 rules\n\n"),
    "C5.0 rules": lines("Rule {i}: (52/2, lift 1.6)\n\tx > {i}\n\t->  class no  [0.944]\n", "Rules:\n\n"),
    "Orange": lines("IF x>={i} THEN y=no  [50, 2]"),
    "RuleKit": lines("IF x = {a{i}} THEN y = {yes} (p = 32.0, n = 8.0, P = 40.0, N = 60.0, weight = 0.7, pvalue = 0)"),
    "SPMF": lines("{i} ==> 0 #SUP: 36 #CONF: 0.9 #LIFT: 1.5"),
    "AMIE": lines("?b  r{i}  ?a   => ?a  s  ?b\t0.9\t36\t40", "Rule\tHead Coverage\tSupport\tBody Size\n"),
    "AnyBURL": lines("40\t36\t0.9\ts(X,Y) <= r{i}(Y,X)"),
}
NEED_TOTAL = ["mlxtend", "efficient-apriori"]
TREES = {
    "Weka J48": weka_tree,
    "scikit-learn export_text": scikit_learn_text,
    "scikit-learn export_graphviz": scikit_learn_graphviz,
    "rpart": rpart,
    "PMML": pmml,
}


def read_rules(content: bytes) -> object:
    return cpest.read_rules(content)


def read_rules_of_100_rows(content: bytes) -> object:
    return cpest.read_rules(content, total=100)


# Networks


def network(template: str, separator: str, head: str = "", tail: str = "") -> Callable[[int], str]:
    """A file with the template filled in for each variable. `separator` goes between the parents' names."""

    def make(variables: int) -> str:
        rng, text = np.random.default_rng(0), head
        for number in range(variables):
            parents = [f"v{parent}" for parent in range(max(number - 3, 0), number)]
            table = rng.dirichlet(np.ones(4), 4 ** len(parents))
            labels = [", ".join("abcd"[state] for state in row) for row in np.ndindex(*[4] * len(parents))]
            rows = [f"({label}) {' '.join(map(str, row))};\n" for label, row in zip(labels, table, strict=True)]
            text += template.format(
                name=f"v{number}",
                parents=separator.join(parents),
                numbers=" ".join(map(str, table.ravel())),
                rows="".join(rows),
            )
        return (text + tail).replace("<GIVEN></GIVEN>", "")

    return make


NETWORKS = {
    "BIF": network(
        "variable {name} {{ type discrete [4] {{ a, b, c, d }}; }}\nprobability ({name} | {parents}) {{\n{rows}}}\n",
        ", ",
    ),
    "Hugin": network(
        'node {name} {{ states = ("a" "b" "c" "d"); }}\npotential ({name} | {parents}) {{ data = ({numbers}); }}\n', " "
    ),
    "Netica": network(
        "node {name} {{ states = (a, b, c, d); parents = ({parents}); probs = ({numbers}); }};\n",
        ", ",
        "bnet net {\n",
        "};",
    ),
    "XMLBIF": network(
        "<VARIABLE><NAME>{name}</NAME>"
        + "".join(f"<OUTCOME>{state}</OUTCOME>" for state in "abcd")
        + "</VARIABLE><DEFINITION><FOR>{name}</FOR><GIVEN>{parents}</GIVEN><TABLE>{numbers}</TABLE></DEFINITION>",
        "</GIVEN><GIVEN>",
        "<BIF>",
        "</BIF>",
    ),
    "GeNIe": network(
        '<cpt id="{name}">'
        + "".join(f'<state id="{state}"/>' for state in "abcd")
        + "<parents>{parents}</parents><probabilities>{numbers}</probabilities></cpt>",
        " ",
        "<smile><nodes>",
        "</nodes></smile>",
    ),
}


def read_with_pandas(content: bytes) -> object:
    return pd.read_csv(io.BytesIO(content))


SCALED = [
    Case("baseline: pandas.read_csv", ROWS, patients_csv, read_with_pandas),
    Case("table: CSV", ROWS, patients_csv, read_table),
    Case("table: gzipped CSV", ROWS, lambda rows: gzip.compress(patients_csv(rows)), read_table),
    Case("table: spaces", ROWS, lambda rows: patients(rows).to_csv(sep=" ", index=False), read_table),
    Case("table: ARFF", ROWS, arff, read_table),
    Case("table: Parquet", ROWS, lambda rows: patients(rows).to_parquet(), read_table),
    Case("table: xlsx", ROWS, lambda rows: to_xlsx(patients(rows)), read_table),
    Case("table: columns, of 300 rows", 50, wide, read_table),
    Case("table: ill -> *, with an ID column", ROWS, patients_csv, naive_bayes),
    *(Case(f"network: {name}", VARIABLES, make, networks.read_network) for name, make in NETWORKS.items()),
    *(
        Case(f"rules: {name}", RULES, make, read_rules_of_100_rows if name in NEED_TOTAL else read_rules)
        for name, make in RULE_LISTS.items()
    ),
    *(Case(f"rules: {name}", LEAVES, make, read_rules) for name, make in TREES.items()),
]
AWKWARD: dict[str, Callable[[], bytes]] = {
    "workbook: a stray cell at Z1048576": lambda: workbook("Z1048576"),
    "workbook: a stray cell at XFD2": lambda: workbook("XFD2"),
    "workbook: an unwanted sheet of a million cells": lambda: workbook(unwanted_rows=100_000),
}


def resident_megabytes(field: str) -> float:
    status = re.search(rf"{field}:\s*(\d+) kB", Path("/proc/self/status").read_text())
    assert status is not None
    return int(status[1]) / 1024


def measure_here(read: Callable[[bytes], object], content: bytes) -> tuple[float, float]:
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    memory, start = resident_megabytes("VmRSS"), time.process_time()
    read(content)
    return time.process_time() - start, resident_megabytes("VmHWM") - memory


def measure(read: Callable[[bytes], object], content: Content) -> tuple[float, float]:
    """The CPU seconds and the megabytes that reading takes in a fresh process."""
    with multiprocessing.get_context("forkserver").Pool(1) as pool:
        return pool.apply(measure_here, (read, content.encode() if isinstance(content, str) else content))


def main(words: list[str]) -> None:
    multiprocessing.set_forkserver_preload(["cpest", "cpest.networks"])

    def wanted(name: str) -> bool:
        return not words or any(word in name for word in words)

    print("| reader | size | seconds | MB | times the usual size's seconds |\n| --- | --- | --- | --- | --- |")
    for case in SCALED:
        if wanted(case.name):
            usual, _ = measure(case.read, case.make(case.size))
            seconds, memory = measure(case.read, case.make(10 * case.size))
            figures = f"{10 * case.size:,} | {seconds:.2f} | {memory:.0f} | {seconds / usual:.1f}"
            print(f"| {case.name} | {figures} |", flush=True)
    for name, make in AWKWARD.items():
        if wanted(name):
            seconds, memory = measure(read_table, make())
            print(f"| {name} | 50 | {seconds:.2f} | {memory:.0f} | |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
