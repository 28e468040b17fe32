"""Learn rules from raw data: one run, the paper's experiments, and the cost of noise."""

from functools import partial

import streamlit as st

from cpest.common import parameters as p
from cpest.lab.noise import noise_study
from cpest.lab.paper import RANKED, TARGETS, reproduce
from cpest.rules.methods import BAYESIAN, LABELS
from cpest.rules.noise import MODELS
from cpest.ui.lab import content as lab
from cpest.ui.lab import controls as lab_run
from cpest.ui.shell import draw, jobs
from cpest.ui.shell.blocks import call
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember

REPEATS = p.REPEATS.but(label="Repeats, over seeds", high=100, slider=(1, 30))
SEED = p.SEED.but(label="First seed", high=p.SEED.high - REPEATS.high)


def the_paper(page: Page) -> None:
    controls, main = page.columns()
    with controls:
        model = page.choice("model", "Noise model", MODELS, "winkler", st.radio)
        target = page.choice("score", "Score on", TARGETS, widget=st.radio)
        repeats, seed = int(page.slider(REPEATS)), page.integer(SEED)
        method = page.choice("table_5", "Estimator in Table 5", {name: LABELS[name] for name in RANKED})
    with main:
        settings = repeats, seed, model, target
        found = jobs.study("paper", settings, partial(reproduce, *settings), public=True)
        tables = remember("paper tables", settings, lambda: lab.claims(found) + lab.tables(found))
        draw.blocks(blocks := tables + lab.charts(found, method))
        downloads(lambda: found.errors, "cpest-paper", "errors as", xlsx=False)
        run = call("lab.paper_errors", repeats=repeats, seed=seed, noise_model=model, target=target)
        page.handout_button(
            lambda: blocks, f'from cpest import lab\n\nerrors = {run}\nprint(errors.groupby("data").mean().T)'
        )


def noise(page: Page) -> None:
    controls, main = page.columns()
    with controls:
        actual = page.slider(p.NOISE.but(name="true_noise", label="True η", default=0.1))
        method = page.choice("method", "Estimator", {name: LABELS[name] for name in BAYESIAN}, "unit")
        repeats, seed = int(page.slider(REPEATS)), page.integer(SEED)
    with main:
        job = partial(noise_study, actual, method=method, repeats=repeats, seed=seed)
        right, wrong = jobs.study("noise", (actual, method, repeats, seed), job, public=True)
        draw.blocks(blocks := lab.noise(right, wrong, actual))
        run = call("lab.noise_study", repr(actual), **job.keywords)
        page.handout_button(
            lambda: blocks, f'from cpest import lab\n\nright, wrong = {run}\nprint(right.groupby("noise").mean())'
        )


with Page("lab") as page:
    view, tab = page.tabs("view", {"run": "One run", "paper": "The paper", "noise": "Error against noise"})
    with tab:
        {"run": lab_run.show, "paper": the_paper, "noise": noise}[view](page)
