"""The Lab's widgets."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, counted
from cpest.lab.domains import DOMAINS, TITLES
from cpest.lab.runs import TRAINING_SIZE
from cpest.lab.trial import Trial
from cpest.ui.lab.content.run import Task
from cpest.ui.shell import draw, giveaways, reading, uploads
from cpest.ui.shell.blocks import small
from cpest.ui.shell.files import File
from cpest.ui.shell.handover import Sample, open_in_rule_table
from cpest.ui.shell.page import Page
from cpest.ui.shell.settings import named
from cpest.ui.shell.site import PAGES
from cpest.ui.shell.work import FILE, Slot

TABLE = Slot(FILE, "Data table", "A row for each example, and a column for its class.", is_table=True)
# The settings that say nothing about one domain, and so go along to the next.
KEEP = (
    *("min_cover", "max_length", "seed", "method", "assess", "noise_model"),
    *("view", "model", "score", "repeats", "table_5", "true_noise"),
)
USUAL_NOISE = {"krk": 0.1}
MOST_CLASSES = 200
LARGEST_SLIDER = 6000
QUICK_TO_ASSESS = 10_000
MIN_COVER = p.MIN_COVER.but(slider=(1, 30))
REPEATS = p.REPEATS.but(label="Repeats, over seeds", high=100, slider=(1, 30))
FIRST_SEED = p.SEED.but(label="First seed", high=p.SEED.high - REPEATS.high)
TRUE_NOISE = p.NOISE.but(name="true_noise", label="True η", default=0.1)


def task(page: Page) -> Task:
    """The data to learn from, and the learner's options."""
    name = page.example("domain", "Domain", TITLES, {"own": "Your own table…"}, keep=KEEP)
    if name == "own":
        return _own_task(page)
    domain = DOMAINS[name]()
    return Task(TITLES[name], name, _learner(page, domain.usual_size, domain.largest_size, USUAL_NOISE.get(name, 0)))


def _own_task(page: Page) -> Task:
    draw.blocks([small("The Lab tests estimators. To learn who is at risk in a table, or to ask it what if:")])
    if st.button(f"Go to {PAGES['table'].title}"):
        st.switch_page(PAGES["table"].script)
    uploads.uploader(page, TABLE)
    table = reading.data_table(page, TABLE)
    if table is None:
        raise InputError("Upload a table with a row for each example, and a column for its class.", "data")
    # Both choices are kept even at their defaults, which another table would change without a word.
    target = page.choice("target", "Class column", named(table.names), table.names[-1])
    page.put("target", target)
    outcome = table[target]
    classes = sorted(outcome.values[~outcome.missing])
    if not 0 < len(classes) <= MOST_CLASSES:
        values = counted(len(classes), "value")
        raise InputError(f"The class column has {values}; choose one with at most {MOST_CLASSES}.")
    label = page.choice("class", "Class to learn", named(classes), classes[-1])
    page.put("class", label)
    ignore = page.several("ignore", "Columns to ignore", table.names, [], placeholder="None")
    known = ~outcome.missing[outcome.codes]
    rows = int(known.sum() if table.weights is None else table.weights[known].sum())
    options = {"target": (outcome.name, label), "ignore": tuple(ignore)}
    return Task(page.saved[FILE], table, options | _learner(page, rows // 2, rows * 9 // 10, 0, table.names))


def _learner(
    page: Page, usual_size: int, largest_size: int, usual_noise: float, columns: Sequence[str] = ()
) -> dict[str, Any]:
    least = TRAINING_SIZE.low
    slider = least, max(min(largest_size, LARGEST_SLIDER), 2 * least)
    size = TRAINING_SIZE.but(default=max(usual_size, least), high=max(largest_size, least), slider=slider)
    options: dict[str, Any] = {"size": int(page.slider(size)), "noise": page.slider(p.NOISE.but(default=usual_noise))}
    with page.folded("The learner"):
        options["min_cover"] = int(page.slider(MIN_COVER))
        options["max_length"] = int(page.slider(p.MAX_LENGTH))
        options["seed"] = page.integer(p.SEED)
        if columns and (keep := giveaways.box(page, columns)):
            options["keep"] = keep
    return options


def assess_toggle(page: Page, task: Task) -> bool:
    """Whether to score the assessed estimate. On a large training set it is slow, and so off by default."""
    quick = task.options["size"] <= QUICK_TO_ASSESS
    return page.toggle("assess", "Score the assessed estimate", quick, help="It takes longer on many examples.")


def handover_button(task: Task, trial: Trial, settings: dict[str, str]) -> None:
    """A button that opens the Rule table on these rules, with their training data."""
    if st.button("Open in Rule table", type="primary"):
        rules = File(f"a Lab run on {task.title}", trial.table, " ".join(trial.notes))
        if trial.groups:
            settings = settings | {"data_file.groups": trial.groups}
        training = File("its training data", trial.training)
        open_in_rule_table(Sample(rules, training, trial.training.columns[-1]), settings)
