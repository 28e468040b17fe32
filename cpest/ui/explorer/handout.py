"""What a visitor takes away: the Explorer as one live file, and its numbers as Python."""

from collections.abc import Mapping
from html import escape
from urllib.parse import urlencode

import pandas as pd
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from cpest.common.errors import InputError, plain
from cpest.rules.estimation.methods import METHODS
from cpest.rules.estimation.scenario import Scenario
from cpest.ui.explorer.settings import Address, options
from cpest.ui.explorer.spec import ENTRY, explorer_spec
from cpest.ui.live.offline import offline_file
from cpest.ui.live.routes import FOLDER, PREFIX
from cpest.ui.shell.blocks import Heading, Table, call, small
from cpest.version import __version__

HANDOUT_ADDRESS = f"{FOLDER}/explorer.html"


def snippet(scenario: Scenario) -> str:
    """Write the Python that gives a scenario's numbers."""
    keywords: dict[str, object] = {"method": scenario.method, "t": scenario.t}
    keywords |= METHODS[scenario.method].settings(scenario)
    if scenario.noisy:
        keywords["noise"] = scenario.phi if scenario.phi == scenario.psi else (scenario.phi, scenario.psi)
        keywords["noise_model"] = scenario.noise_model
    counts = [plain(scenario.r), plain(scenario.n), plain(scenario.prior)]
    return (
        "import cpest\n\n"
        f"e = {call('cpest.estimate', *counts, **keywords)}\n"
        f"print(e.value, e.significance, e.interval(0.95), {call('cpest.likelihood_ratio', *counts)})"
    )


def settings_with_effect(address: Address) -> dict[str, str]:
    """List the settings on which the chart depends, by their labels.

    >>> list(settings_with_effect(Address({"method": "frequency", "m": "5"})))
    ['Estimator', 'r: right', 'n: covered', 'P(C): prior']
    """
    scenario = address.scenario
    method = METHODS[scenario.method]
    values = {"r": scenario.r, "n": scenario.n, "prior": scenario.prior} | method.settings(scenario)
    words = {"Estimator": method.label}
    if method.has_posterior:
        values["t"] = scenario.t
    if scenario.noisy:
        names = ["phi", "psi"] if address.option("convention") == "apart" else ["noise"]
        values |= {name: address.value(name) for name in names}
    words |= {address.parameter(name).label: plain(value) for name, value in values.items()}
    if scenario.noisy and method.has_posterior:
        words["Noise model"] = options()["noise_model"][scenario.noise_model]
    return words


def explorer_handout(settings: Mapping[str, str]) -> bytes:
    """Write the live Explorer into one HTML file that opens on these settings."""
    address = Address(settings)
    used = settings_with_effect(address)
    link = f"/?{urlencode(address.settings)}".removesuffix("?")
    footer = [
        Heading("The settings that this file opens on").html(),
        Table(pd.DataFrame({"Setting": list(used), "Value": list(used.values())}), wordy=["Value"]).html(),
        Heading("The same in Python").html(),
        f"<pre>{escape(snippet(address.scenario))}</pre>",
        small(f"Made by cpest {__version__}, at the address {link}").html(),
    ]
    return offline_file("Explorer", ENTRY, explorer_spec(address=address), address.settings, "".join(footer))


def _respond(request: Request) -> Response:
    try:
        return HTMLResponse(explorer_handout(request.query_params), headers={"Content-Disposition": "attachment"})
    except InputError as error:
        return PlainTextResponse(str(error), status_code=400)


# The page asks for this with the settings under the visitor's hand, which Streamlit may not have heard of yet.
HANDOUT = Route(f"{PREFIX}/explorer.html", _respond)
