"""The Lab's first tab: one run of the learner."""

from functools import lru_cache, partial
from typing import Any

import streamlit as st

from cpest.common import parameters as p
from cpest.common.errors import InputError, counted
from cpest.lab.domains import DOMAINS, TITLES
from cpest.lab.runs import TRAINING_SIZE
from cpest.lab.trial import Trial, trial
from cpest.rules.methods import BAYESIAN, LABELS
from cpest.rules.noise import MODELS
from cpest.rules.table import Rules
from cpest.rules.tuning import Tuning
from cpest.tables.data import read_examples
from cpest.ui.lab import content as lab
from cpest.ui.rule_table import judging
from cpest.ui.rule_table.controls import source as rule_source
from cpest.ui.shell import draw, jobs, session
from cpest.ui.shell.blocks import Blocks, Heading, call, small
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import File, remember
from cpest.ui.shell.settings import named
from cpest.ui.shell.site import PAGES

QUICK = 4_000  # A larger training set goes to a worker.
MOST_CLASSES = 200


@lru_cache(maxsize=32)
def _quick(domain: str, **options: Any) -> Trial:
    return trial(domain, **options)


def _own_table(page: Page) -> tuple[File, dict[str, Any], int]:
    file = session.upload(
        "lab", "Data table", lambda: page.forget("target", "class", "ignore", "size"), "A row for each example."
    )
    if not file:
        raise InputError("Upload a table with a row for each example, and a column for its class.", "data")
    examples = remember("lab examples", file, lambda: read_examples(file.content))
    column = page.choice("target", "Class column", named(examples.names), examples.names[-1])
    classes = sorted(examples[column].values[~examples[column].missing])
    if not 0 < len(classes) <= MOST_CLASSES:
        raise InputError(
            f"The class column has {counted(len(classes), 'value')}; choose one with at most {MOST_CLASSES}."
        )
    if page.saved.get("class") not in classes:
        page.forget("class")
    label = page.choice("class", "Class to learn", named(classes), classes[-1])
    ignore = page.several("ignore", "Columns to ignore", examples.names, [], placeholder="None")
    return file, {"target": (column, label), "ignore": tuple(ignore)}, examples.size


def show(page: Page) -> None:
    controls, main = page.columns()
    with controls:
        domain = page.choice("domain", "Domain", TITLES | {"own": "Your own table…"})
        file, options, rows = _own_table(page) if domain == "own" else (None, {}, 0)
        usual, most = (rows // 2, rows * 9 // 10) if file else (DOMAINS[domain]().usual_size, DOMAINS[domain]().most)
        size = TRAINING_SIZE.but(default=max(usual, 10), high=max(most, 10), slider=(10, max(min(most, 6000), 20)))
        options |= {"size": int(page.slider(size)), "noise": page.slider(p.NOISE.but(default=0.1 * (domain == "krk")))}
        options |= {
            "min_cover": int(page.slider(p.MIN_COVER.but(slider=(1, 30)))),
            "max_length": int(page.slider(p.MAX_LENGTH)),
        }
        options["seed"] = page.integer(p.SEED)
        with st.expander("Estimation"):
            method = page.choice(
                "method", "Estimator, for significance", {name: LABELS[name] for name in BAYESIAN}, "unit"
            )
            model = page.choice("noise_model", "Noise model", MODELS, widget=st.radio)
    with main:
        job = partial(trial, file.content if file else domain, noise_model=model, **options)
        if file or options["size"] > QUICK:
            found = jobs.study("trial", (file or domain, model, tuple(options.items())), job, public=not file)
        else:
            found = _quick(domain, noise_model=model, **options)
        rules = remember("lab rules", found, lambda: Rules(found.table, noise_model=model))
        name = f"a Lab run on {file.name if file else TITLES[domain]}"
        said: Blocks = [
            small(f"Learnt {counted(len(rules), 'rule')} from {options['size']:,} examples. {' '.join(found.notes)}")
        ]
        with st.container(horizontal=True, vertical_alignment="center"):
            if st.button("Open in Rule table", type="primary"):
                rule_source.offer(File(name, found.table, " ".join(found.notes)))
                st.switch_page(PAGES["rules"].script, query_params={"method": method, "noise_model": model})
            draw.blocks(said)
        errors = remember("lab errors", rules, lambda: judging.errors(rules))
        draw.blocks(errors)
        tuning = remember("lab tuning", rules, lambda: judging.tuning(rules, Tuning(rules), found.validated))
        rest = remember(
            "lab significance", (rules, method), lambda: [Heading("Significance"), *judging.significance(rules, method)]
        )
        selection: Blocks = [Heading("Accuracy in training, and on new examples"), lab.shrinkage(rules)]
        draw.blocks([*tuning, *rest, *selection])
        downloads(lambda: found.table, "cpest-lab", "rules as", xlsx=False)
        code = f"""import cpest
from cpest import lab

run = {call("lab.run", repr(file.name if file else domain), **options)}
print(cpest.evaluate_rules(run.table, noise_model={model!r}))
print(run.cross_validate(noise_model={model!r}))"""
        page.handout_button(lambda: [*said, *errors, *tuning, *rest, *selection], code)
