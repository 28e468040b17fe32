"""`find_rules` and a further question, against one fit of a default random forest, in processor time."""

import resource
import sys
from functools import partial
from statistics import median

from sklearn.ensemble import RandomForestClassifier

from benchmarks.assessment_speed import customers, processor_seconds
from benchmarks.timing import report
from cpest import Questions, find_rules

TARGET = "churn = yes"


def main() -> None:
    for columns in (8, 30, 60):
        table, labels = customers(1000, columns)
        questions = Questions(table.join(labels), TARGET)
        jobs = {
            "forest": partial(RandomForestClassifier().fit, table, labels),
            "find_rules": partial(find_rules, table.join(labels), TARGET),
            "a further question": partial(questions.ask, "x0 = 1 and x1 > 0.5 and x3 <= 0"),
            "the same, explained": partial(questions.explain, "x0 = 1 and x1 > 0.5 and x3 <= 0"),
        }
        seconds = {name: median(processor_seconds(job) for _ in range(3)) for name, job in jobs.items()}
        for name in list(jobs)[1:]:
            report(f"1,000 rows, {columns} columns, {name}", seconds[name], seconds["forest"])

    large = [customers(100_000, columns) for columns in (8, 30)]
    ours = [processor_seconds(partial(find_rules, table.join(labels), TARGET)) for table, labels in large]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    print(f"Peak memory of the whole process, before a large forest is fitted: {peak:.0f} MB")
    for seconds_taken, (table, labels) in zip(ours, large, strict=True):
        forest = processor_seconds(partial(RandomForestClassifier().fit, table, labels))
        report(f"100,000 rows, {table.shape[1]} columns, find_rules", seconds_taken, forest)


if __name__ == "__main__":
    main()
