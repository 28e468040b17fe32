"""A page as one HTML file that needs no network."""

from collections.abc import Mapping
from html import escape

import pandas as pd
from plotly.offline import get_plotlyjs

from cpest.plot.theme import CONFIG, Figure
from cpest.ui.shell.blocks import STYLE, Beside, Block, Blocks, Chart, Heading, Table, small
from cpest.version import __version__

POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
PAGE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #22252b; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
figure { margin: 0 0 1rem; break-inside: avoid; }
pre { background: #8a8f9818; padding: 0.8rem; border-radius: 0.4rem; white-space: pre-wrap; }
"""


def _html(block: Block) -> str:
    if isinstance(block, Beside):
        return "".join(map(_html, block.charts))
    if isinstance(block, Chart):
        figure = Figure(block.figure).update_layout(template="plotly_white")
        drawn = figure.to_html(full_html=False, include_plotlyjs=False, config=CONFIG, auto_play=False)
        return f'<figure aria-label="{escape(block.name)}">{drawn}</figure>'
    return block.html()


def handout(title: str, blocks: Blocks, settings: Mapping[str, str], address: str, code: str) -> bytes:
    """The blocks, then the Python that gives their numbers, the settings, and the address of the page."""
    table = Table(pd.DataFrame({"Setting": list(settings), "Value": list(settings.values())}), wordy=["Value"])
    ending: Blocks = [Heading("Settings"), table, small(f"Made by cpest {__version__}, at the address {address}")]
    python = f"{Heading('The same in Python').html()}<pre>{escape(code)}</pre>" if code else ""
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>cpest: {escape(title)}</title><style>{PAGE}{STYLE}</style><script>{get_plotlyjs()}</script></head>
<body><h1>{escape(title)}</h1>{"".join(map(_html, blocks))}{python}{"".join(map(_html, ending))}</body></html>
""".encode()
