"""A page as one HTML file that needs no network."""

from collections.abc import Sequence
from html import escape

from plotly.offline import get_plotlyjs

from cpest.plot.theme import CONFIG, Figure
from cpest.ui.shell.blocks import STYLE, Beside, Block, Blocks, Chart, Code, Heading, small
from cpest.version import __version__

POLICY = "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval'; style-src 'unsafe-inline'; img-src data: blob:"
PAGE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #22252b; max-width: 60rem; margin: 2rem auto; padding: 0 1rem; }
figure { margin: 0 0 1rem; break-inside: avoid; }
@media print { body { font-size: 13px; margin: 0; } html { font-size: 13px; } .cp-note { max-height: none; } }
"""


def _html(block: Block) -> str:
    if isinstance(block, Beside):
        return "".join(map(_html, block.charts))
    if isinstance(block, Chart):
        figure = Figure(block.figure).update_layout(template="plotly_white")
        drawn = figure.to_html(full_html=False, include_plotlyjs=False, config=CONFIG, auto_play=False)
        return f'<figure aria-label="{escape(block.name)}">{drawn}</figure>'
    return block.html()


def handout(title: str, blocks: Blocks, settings: Sequence[tuple[str, str]], address: str, code: str) -> bytes:
    """The blocks, then the Python that gives their numbers, the settings, and the address of the page."""
    blocks = [*blocks, Heading("The same in Python"), Code(code)] if code else list(blocks)
    listing = "; ".join(f"{label} = {text}" for label, text in settings)
    origin = f"Made by cpest {__version__}, at the address {address}"
    blocks.append(small(f"Settings: {listing}.\n{origin}" if listing else origin))
    script = f"<script>{get_plotlyjs()}</script>" if any(isinstance(block, Chart | Beside) for block in blocks) else ""
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>cpest: {escape(title)}</title><style>{PAGE}{STYLE}</style>{script}</head>
<body><h1>{escape(title)}</h1>{"".join(map(_html, blocks))}</body></html>
""".encode()
