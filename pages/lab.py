"""Learn rules from raw data: one run, the paper's experiments, and the cost of noise."""

from functools import partial

import streamlit as st

from cpest.estimation.methods import DEFAULT_METHOD, METHODS, bayesian
from cpest.estimation.noise import MODELS
from cpest.lab.noise import noise_study
from cpest.lab.paper import RANKED, TARGETS, reproduce
from cpest.lab.trial import trial
from cpest.rules.analysis import analyse
from cpest.ui.lab import controls
from cpest.ui.lab.content import noise, paper, run
from cpest.ui.shell import draw, giveaways, jobs, reading
from cpest.ui.shell.page import Page, downloads
from cpest.ui.shell.session import remember


def one_run(page: Page) -> None:
    """Learn rules once, and judge the estimators on them."""
    left, main = page.columns()
    with left:
        task = controls.task(page)
        with page.folded("Estimation"):
            method = page.choice("method", "Estimator, for significance", bayesian(), DEFAULT_METHOD)
            assess = controls.assess_toggle(page, task)
            model = "exact"
            if task.options["noise"]:
                model = page.choice("noise_model", "Noise model", MODELS, widget=st.radio)
    with main:
        job = partial(trial, task.domain, noise_model=model, assess=assess, **task.options)
        learnt = jobs.study("trial", (task, model, assess), job, public=task.is_built_in, label="Learning…")
        rules = remember("lab rules", learnt, lambda: analyse(learnt.table, noise_model=model))
        with st.container(horizontal=True, vertical_alignment="center"):
            controls.handover_button(task, learnt, {"method": method, "noise_model": model})
            draw.blocks(run.summary(learnt))
        draw.blocks(run.warnings(learnt))
        if not task.is_built_in:
            giveaways.buttons(page, learnt.notes, task.options.get("keep", ()))
            reading.offers(page, learnt.notes, controls.TABLE)
        errors = remember("lab errors", rules, lambda: run.errors(learnt, rules))
        draw.blocks(errors)
        significance = remember("lab significance", (rules, method), lambda: run.significance(rules, method))
        draw.blocks(significance)
        downloads(lambda: learnt.table, "cpest-lab", "rules as", xlsx=False)
        used = ["domain" if task.is_built_in else "class", *task.options, "method", "assess", "noise_model"]
        content = run.summary(learnt) + run.warnings(learnt) + errors + significance
        page.handout_button(lambda: content, run.code(task, model), used=used)


def the_paper(page: Page) -> None:
    """Rerun the paper's five experiments."""
    left, main = page.columns()
    with left:
        model = page.choice("model", "Noise model", MODELS, "winkler", st.radio)
        target = page.choice("score", "Score on", TARGETS, widget=st.radio)
        repeats = int(page.slider(controls.REPEATS))
        seed = page.integer(controls.FIRST_SEED)
        method = page.choice("table_5", "Estimator in Table 5", {name: METHODS[name].label for name in RANKED})
    with main:
        job = partial(reproduce, repeats=repeats, seed=seed, noise_model=model, target=target)
        rerun = jobs.study("paper", job.keywords, job, public=True)
        common = remember(
            "paper tables",
            job.keywords,
            lambda: paper.claims(rerun) + paper.errors(rerun) + paper.rank_test(rerun) + paper.figures(rerun),
        )
        blocks = common + paper.reliability(rerun, method)
        draw.blocks(blocks)
        downloads(lambda: rerun.errors, "cpest-paper", "errors as", xlsx=False)
        page.handout_button(
            lambda: blocks, paper.code(**job.keywords), used=["model", "score", "repeats", "seed", "table_5"]
        )


def error_against_noise(page: Page) -> None:
    """Show what noise costs, and what a wrong guess at it costs."""
    left, main = page.columns()
    with left:
        actual = page.slider(controls.TRUE_NOISE)
        method = page.choice("method", "Estimator", bayesian(), DEFAULT_METHOD)
        repeats = int(page.slider(controls.REPEATS))
        seed = page.integer(controls.FIRST_SEED)
    with main:
        job = partial(noise_study, actual=actual, method=method, repeats=repeats, seed=seed)
        right, wrong = jobs.study("noise", job.keywords, job, public=True)
        blocks = noise.study(right, wrong, actual)
        draw.blocks(blocks)
        page.handout_button(
            lambda: blocks, noise.code(**job.keywords), used=["true_noise", "method", "repeats", "seed"]
        )


with Page("lab") as page:
    view, tab = page.tabs("view", {"run": "One run", "paper": "The paper", "noise": "Error against noise"})
    with tab:
        if view == "run":
            one_run(page)
        elif view == "paper":
            the_paper(page)
        else:
            error_against_noise(page)
