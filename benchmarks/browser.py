"""A server and a Chromium to drive it, for the benchmarks and the browser tests. Run it to install a Chromium."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import NamedTuple

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
FLAGS = ["--disable-background-networking", "--disable-component-update", "--enable-unsafe-swiftshader"]
ACTIVITY = Path(__file__).with_name("activity.js").read_text("utf-8")
MISSING = "NO CHROMIUM: the browser tests cannot run. Install one, or run: playwright install chromium"


class Server(NamedTuple):
    url: str
    pid: int
    log: Path


@cache
def chromium_path() -> str | None:
    """The Chromium on PATH, or else Playwright's own, if there is one. The headless shell is the lightest."""
    for name in ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"):
        if path := shutil.which(name):
            return path
    with sync_playwright() as playwright:
        own = playwright.chromium.executable_path
    return own if Path(own).exists() else None


@contextmanager
def chromium() -> Iterator[Browser]:
    """A running headless Chromium."""
    path = chromium_path()
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=FLAGS)


@contextmanager
def serve(script: Path = ROOT / "app.py", *flags: str) -> Iterator[Server]:
    """A cold server on a free port of this machine."""
    port = free_port()
    command = [sys.executable, "-m", "streamlit", "run", str(script), f"--server.port={port}", "--server.headless=true"]
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as output:
        process = subprocess.Popen([*command, *flags], cwd=ROOT, stdout=output, stderr=output)
        try:
            while not is_listening(port):
                if process.poll() is not None:
                    raise RuntimeError(f"The server did not start:\n{log.read_text()}")
                time.sleep(0.1)
            yield Server(f"http://127.0.0.1:{port}", process.pid, log)
        finally:
            process.kill()
            process.wait()


def free_port() -> int:
    """A port of this machine that nothing uses."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        return free.getsockname()[1]


def is_listening(port: int) -> bool:
    """Whether a port of this machine takes connections."""
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def settle(page: Page, seconds: float = 180) -> None:
    """Wait until the server has answered all that the page has asked, and the answer is drawn.

    Only what is asked after the first call is known, unless the page's context has ACTIVITY as an init script.
    """
    page.locator(".cp-title").wait_for(timeout=seconds * 1000)
    page.evaluate(f"() => {{ {ACTIVITY} }}")
    page.wait_for_function("() => isSettled()", timeout=seconds * 1000)


if __name__ == "__main__" and not chromium_path():
    subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=False)
    if not chromium_path():
        print(f"\n{'!' * 100}\n{MISSING}\n{'!' * 100}\n", file=sys.stderr)
        sys.exit(1 if os.environ.get("CI") else 0)
