"""The dashboard's routes to the modules and Plotly, and to the files that they offer."""

import gzip
import zlib
from collections.abc import Callable
from functools import cache

from plotly.offline import get_plotlyjs, get_plotlyjs_version
from starlette.datastructures import QueryParams
from starlette.requests import Request
from starlette.responses import HTMLResponse, PlainTextResponse, Response
from starlette.routing import Route

from cpest.common.errors import InputError
from cpest.ui.live import modules

FOLDER = "cpest-live"
PREFIX = "/{base:path}" + FOLDER  # Pages ask for it by a relative address, so it answers under any base path.
KEEP = {"Cache-Control": "public, max-age=31536000, immutable"}


@cache
def assets_address() -> str:
    """Give the folder of the modules, relative to a page. It changes when they do, so a browser may keep them."""
    checksum = zlib.crc32("".join(modules.sources().values()).encode())
    return f"{FOLDER}/{checksum:08x}-{get_plotlyjs_version()}/"


def file_address(name: str) -> str:
    """Give the address of a `file_route`, relative to a page."""
    return f"{FOLDER}/cpest-{name}.html"


def file_route(name: str, write: Callable[[QueryParams], bytes]) -> Route:
    """Serve a download. A module asks for it with settings that Streamlit may not have heard of yet."""

    def respond(request: Request) -> Response:
        try:
            return HTMLResponse(write(request.query_params), headers={"Content-Disposition": "attachment"})
        except InputError as error:
            return PlainTextResponse(str(error), status_code=400)

    return Route(f"{PREFIX}/cpest-{name}.html", respond)


@cache
def _compressed_plotly() -> bytes:
    """Compress Plotly once, where Streamlit would do so for every visitor."""
    return gzip.compress(get_plotlyjs().encode(), compresslevel=6)


def _asset(request: Request) -> Response:
    path = request.path_params["path"]
    if path == "plotly.js":
        return Response(_compressed_plotly(), media_type="text/javascript", headers=KEEP | {"Content-Encoding": "gzip"})
    if not path.endswith(".js") or path not in modules.sources():
        return Response(status_code=404)
    return Response(modules.sources()[path], media_type="text/javascript", headers=KEEP)


ASSETS = Route(PREFIX + "/{version}/{path:path}", _asset)
