"""One rule, with live sliders. All but the Python snippet is drawn in the browser, by ui/explorer/explorer.js."""

from cpest.ui.explorer.handout import HANDOUT_ADDRESS, snippet
from cpest.ui.explorer.settings import Address
from cpest.ui.explorer.spec import ENTRY, explorer_spec
from cpest.ui.live.controls import live_component
from cpest.ui.shell import draw
from cpest.ui.shell.page import Page

with Page("explorer") as page:
    address = Address(page.saved)
    live_component(page, ENTRY, explorer_spec(address=address, handout=HANDOUT_ADDRESS))
    draw.python(snippet(address.scenario))
