"""The home page: one rate or two, with live sliders. It is drawn in the browser, by ui/explorer/explorer.js."""

from cpest.ui.explorer.controls import ways_in
from cpest.ui.explorer.spec import EXPLORER, explorer_spec
from cpest.ui.live.controls import live_component
from cpest.ui.live.routes import file_address
from cpest.ui.shell.page import Page

with Page("explorer") as page:
    ways_in(page)
    live_component(page, EXPLORER, explorer_spec(handout=file_address("explorer")))
