"""An entry module as one HTML file, which needs no Python and makes no request."""

import json
from base64 import b64encode
from collections.abc import Mapping
from html import escape
from typing import Any

from plotly.offline import get_plotlyjs

from cpest.ui.live import modules
from cpest.ui.shell import blocks
from cpest.version import __version__

FOOTER = blocks.small(f"Made by cpest {__version__}. It needs no network.").html()
HOST = "live/standalone.js"
POLICY = (
    "default-src 'none'; script-src 'unsafe-inline' 'unsafe-eval' data:; style-src 'unsafe-inline'; img-src data: blob:"
)
PAGE_STYLE = """
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 110rem; margin: 1rem auto; padding: 0 1rem; }
h1 { font-size: 1.6rem; margin: 0 0 0.5rem; }
@page { margin: 15mm; }
@media print { html, body { font-size: 13px; } }
"""


def _data_address(module: str) -> str:
    """Encode a module as a data: address. That has no folder, so its imports become names in the import map."""
    source = modules.RELATIVE_IMPORT.sub(lambda path: modules.resolve(module, path[0]), modules.sources()[module])
    return f"data:text/javascript;base64,{b64encode(source.encode()).decode()}"


def _script_json(value: object) -> str:
    """Write JSON in which no text can end the script element around it."""
    return json.dumps(value, ensure_ascii=False, allow_nan=False, separators=(",", ":")).replace("<", "\\u003c")


def offline_file(title: str, entry: str, spec: Mapping[str, Any], settings: Mapping[str, str] | None = None) -> bytes:
    """Write an entry module, all that it imports, its style sheets and Plotly into one HTML file.

    Parameters
    ----------
    title
        The file's title and heading.
    entry
        The path of a module under cpest/ui that exports `mount`; see live/entry.js.
    spec
        What the module should show.
    settings
        The settings that hold while the file's address has none.

    Returns
    -------
    bytes
        The file, in UTF-8.
    """
    imports = {module: _data_address(module) for module in modules.needed_by(entry, HOST)}
    return f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<link rel="icon" href="data:,">
<title>cpest: {escape(title)}</title>
<style>{PAGE_STYLE}{blocks.STYLE}{modules.style_of(entry)}</style>
<script type="importmap">{_script_json({"imports": imports})}</script>
</head>
<body>
<h1>{escape(title)}</h1>
<main class="cp-live"><noscript>This file needs JavaScript.</noscript></main>
<footer>{FOOTER}</footer>
<script>{get_plotlyjs()}</script>
<script>{modules.sources()["shell/history.js"]}</script>
<script type="module">
import {{ mount }} from "{entry}";
import {{ run }} from "{HOST}";
run(mount, document.querySelector("main"), {_script_json({"spec": spec, "settings": dict(settings or {})})});
</script>
</body>
</html>
""".encode()
