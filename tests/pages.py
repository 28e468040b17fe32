"""Running the pages without a browser."""

import re
from html import unescape
from urllib.parse import parse_qsl, urlsplit

import pytest
import streamlit as st
from streamlit.components.v2.component_manager import BidiComponentManager
from streamlit.runtime.caching import clear_session_resource_cache
from streamlit.testing.v1 import AppTest

from cpest.ui.shell.site import PAGES
from tests.conftest import HERE, PATIENCE

# Each AppTest would search all installed packages for components, of which the pages use none.
BidiComponentManager.discover_and_register_components = lambda self, **options: None


def _new_visitor(script):
    clear_session_resource_cache("test session id")  # AppTest gives every visitor this id.
    return AppTest.from_file(script, default_timeout=PATIENCE)


def opened(link):
    address, navigation = urlsplit(link), st.navigation
    app = _new_visitor(HERE / "entry.py")
    app.query_params.update(parse_qsl(address.query))
    with pytest.MonkeyPatch.context() as patch:  # AppTest cannot open a page by its address.
        patch.setattr(st, "navigation", lambda pages, **more: navigation(_first(pages, address.path), **more))
        return ran(app)


def _first(pages, path):
    entries = zip(pages, PAGES.values(), strict=True)
    return [
        st.Page(each.script, title=page.title, url_path=each.file, default=f"/{each.path}" == path)
        for page, each in entries
    ]


def page(name, query=""):
    """A page that can be run again, unlike one that is `opened` through the navigation."""
    app = _new_visitor(PAGES[name].script)
    app.query_params.update(parse_qsl(query))
    return ran(app)


def ran(runnable):
    app = runnable.run()
    assert not app.exception, app.exception
    return app


def _markup(app):
    return " ".join(each.proto.body for each in app.get("html"))


def said(app):
    """The page's text, without its Python."""
    return unescape(re.sub(r"<(pre|script|style)\b.*?</\1>|<[^>]*>", " ", _markup(app), flags=re.DOTALL))


def snippet(app):
    """The page's Python, or "" if it has none."""
    code = re.search('<pre class="cp-code">(.*?)</pre>', _markup(app), re.DOTALL)
    return unescape(code[1]) if code else ""


def address(app):
    return {name: "".join(value) for name, value in app.query_params.items()}


def listed_settings(handout):
    """The settings that a handout lists, by label."""
    listing = unescape(handout.decode().rpartition("Settings: ")[2].partition(".\nMade by")[0])
    return dict(setting.split(" = ", 1) for setting in listing.split("; "))


def labelled(widgets, label):
    return next(each for each in widgets if each.label == label)


def upload(app, label, content, name="file.csv"):
    return ran(labelled(app.get("file_uploader"), label).set_value((name, content, "text/plain")))


def unfold(app, *titles):
    """Open panels that draw nothing while they are folded, each inside the one before."""
    for title in titles:
        panel = next(each for each in app.expander if each.label.startswith(title))
        app.session_state[panel.key] = True
        app = ran(app)
    return app
