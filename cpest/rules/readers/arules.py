"""The output of arules' inspect(). R prints the columns in as many blocks as it needs, and a rule on several lines."""

import re
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from cpest.common.errors import quoted
from cpest.rules.readers import associations
from cpest.rules.readers.reading import Printed, Reading, ReadOptions
from cpest.tables.cells import Cells
from cpest.tables.faults import Faults

MEASURES = ("support", "confidence", "coverage", "lift", "count")
LABEL = re.compile(r"\s*\[(\d+)\]")
OLD_LABEL = re.compile(r"\s*(\d+)(?= )")  # Versions before 1.5 printed 1 for [1].
FIGURE = re.compile(r"[-+.\de]+|NA|NaN|-?Inf")


@dataclass
class _PrintedRule:
    row: int
    text: str = ""
    measures: dict[str, str] = field(default_factory=dict)

    def add(self, words: list[str], header: list[str]) -> None:
        """Take in one more of the rule's lines: some of its text, the figures under the header, or both."""
        figures = words[len(words) - len(header) :]
        if len(words) >= len(header) and all(FIGURE.fullmatch(figure) for figure in figures):
            self.measures.update(zip(header, figures, strict=True))
            words = words[: len(words) - len(header)]
        separator = "" if self.text.endswith(",") else " "
        self.text = f"{self.text}{separator}{' '.join(words)}".strip()


def _gather(lines: list[str]) -> dict[str, _PrintedRule]:
    """Gather each rule's lines by its label."""
    label_pattern = LABEL if any(LABEL.match(line) for line in lines) else OLD_LABEL
    rules: dict[str, _PrintedRule] = {}
    header: list[str] = []
    rule, margin = None, 0
    for number, line in enumerate(lines, 1):
        label = label_pattern.match(line)
        if label and label_pattern is OLD_LABEL and label.start(1) >= margin:
            label = None  # An item that starts with a number.
        words = line[label.end() if label else 0 :].split()
        if not label and set(words) & {"lhs", "rhs", *MEASURES} and not set(line) & set("{},>"):
            header = [word for word in words if word not in ("lhs", "rhs")]
            rule, margin = None, max(len(line) - len(line.lstrip()), 1)
            continue
        if label and margin:
            rule = rules.setdefault(label[1], _PrintedRule(number))
        if rule and words and not line.startswith(">"):
            rule.add(words, header)
    return rules


def _read_inspect(lines: list[str], options: ReadOptions) -> Reading:
    rules = _gather(lines)
    printed = {measure for rule in rules.values() for measure in rule.measures if measure in MEASURES}
    whole, faults = [], Faults()
    for label, rule in rules.items():
        if (
            re.fullmatch(r"\{.*\} => \{.*\}", rule.text)
            and rule.text.count("} => {") == 1
            and printed <= set(rule.measures)
        ):
            whole.append(rule)
        else:
            faults.add(rule.row, f": rule [{label}] is incomplete: {quoted(rule.text)}.")
    if not whole:
        return Reading.of([], faults)
    frame = pd.DataFrame([{"rules": rule.text, **rule.measures} for rule in whole], dtype=str).fillna("")
    return associations.read_associations(Cells(frame, np.array([rule.row for rule in whole]), faults=faults), options)


INSPECT = Printed(
    name="the output of arules' inspect()",
    tool="arules",
    sign=r"^ *lhs\b[^\n]*\s(?:\s*\[\d+\]|(?<=\n)\s*\d+) +\{",
    once=r"\} +=> \{",
    read=_read_inspect,
    advice=associations.ARULES.advice,
    rounding=associations.ARULES.rounding,
)
