"""One rule, with sliders."""

from contextlib import ExitStack

import streamlit as st

from cpest.common import parameters as p
from cpest.ui.explorer import content as one_rule
from cpest.ui.explorer import controls as scenario
from cpest.ui.explorer.formula import formula
from cpest.ui.shell import draw
from cpest.ui.shell.blocks import Blocks, small
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember

HEAD_START = 0.12  # Seconds. Widgets that arrive while the browser draws the chart would hold it up.
SWEEPS = {"": "No sweep"} | {name: f"Sweep {label}" for name, label in one_rule.SWEPT.items()}

with Page("explorer") as page:
    controls, main = page.columns(chart_first=True)
    now, pinned = scenario.read(page), scenario.pinned(page)
    swept, zoom = page.chosen("sweep", "Sweep", SWEEPS), page.flag("zoom", "Zoom to the posterior")
    goal, threshold = page.value(p.GOAL), page.value(p.THRESHOLD)

    # The chart goes out before any widget. The controls follow even after bad input, so that it can be mended.
    with controls, ExitStack() as afterwards:
        afterwards.callback(scenario.controls, page, now)
        sentence = one_rule.sentence(now)
        ghosts = {name: each for name, each in (("Previous", scenario.previous(now)), ("Pinned", pinned)) if each}
        chart: Blocks = remember(
            "chart",
            (now, swept, zoom, ghosts),
            lambda: one_rule.sweep(now, swept) if swept else [one_rule.chart(now, ghosts, zoom)],
        )
        with main.container():
            draw.blocks([sentence, *chart])
            if swept:
                draw.sweep_keys()
        page.pause(HEAD_START)
        notes = one_rule.notes(now) + (one_rule.comparison(now, pinned) if pinned else [])
        if not zoom and not swept and one_rule.is_needle(now):
            notes.insert(0, small("The posterior is a needle at this scale. Zoom in to see its shape."))
        details = one_rule.estimators(now) + formula(now) + one_rule.meanings(now, threshold)

    with main:
        with st.container(horizontal=True, vertical_alignment="center"):
            page.choice("sweep", "Sweep", SWEEPS, label_visibility="collapsed", width=230)
            scenario.pin_button(page, now)
            page.toggle("zoom", "Zoom to the posterior", disabled=bool(swept))
        draw.blocks(notes)

    view, tab = page.tabs("view", {"details": "The numbers", "needed": "Examples needed"})
    with tab:
        if view == "details":
            draw.blocks(details)
            page.number(p.THRESHOLD, width=170)
        else:
            with st.container(width=360):
                page.slider(p.GOAL)
            draw.blocks(one_rule.examples_needed(now, goal))
    page.handout_button(
        lambda: [sentence, *chart, *notes, *details, *one_rule.examples_needed(now, goal)], one_rule.code(now)
    )
