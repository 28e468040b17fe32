"""Thirty visitors on one server, each with a table of their own, making a change every five seconds.

The visitors speak Streamlit's protocol without a browser, since thirty browsers would need the whole machine. One
more visitor runs a long study throughout. The same lesson is then held on an earlier commit, as the baseline.

    python -m benchmarks.classroom [SECONDS [COMMIT]]
"""

import asyncio
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import parse_qsl, urlencode

import numpy as np
import psutil
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.asyncio.client import connect
from websockets.typing import Subprotocol

from benchmarks.browser import ROOT, Server, serve
from benchmarks.tables import rule_table
from benchmarks.timing import report

RELEASE = "ebdc086"
VISITORS, RULES, PAUSE = 30, 1_000, 5
CHOICES = {
    "view": ["rules", "error", "significance"],
    "method": ["unit", "sqrt", "m", "pseudo-bayes"],
    "noise": ["0", "0.05", "0.1", "0.2"],
    "m": ["2", "5", "20", "100"],
}


@dataclass
class Tally:
    times: list[float] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    foreign: int = 0  # Answers that held another visitor's rules.
    own: int = 0


def visit(server: Server) -> Any:
    address = server.url.replace("http", "ws") + "/_stcore/stream"
    patient: dict[str, Any] = {"max_size": None, "ping_interval": None, "open_timeout": None}
    return connect(address, subprotocols=[Subprotocol("streamlit")], proxy=None, **patient)


async def ask(line: Any, page: str, query: dict[str, object], widgets: dict[str, Any] | None = None) -> list[Any]:
    """Run a page, and return its elements. `query` gains what the page adds to its address."""
    message = BackMsg()
    message.rerun_script.page_name, message.rerun_script.query_string = page, urlencode(query)
    for name, value in (widgets or {}).items():
        message.rerun_script.widget_states.widgets.add(
            id=name, **{"trigger_value" if value is True else "string_value": value}
        )
    await line.send(message.SerializeToString())
    elements = []
    while True:
        answer = ForwardMsg.FromString(await line.recv())
        if answer.WhichOneof("type") == "page_info_changed":
            query.update(parse_qsl(answer.page_info_changed.query_string))
        elif answer.WhichOneof("type") != "script_finished":
            elements.append(answer.delta.new_element)
        elif answer.script_finished != ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            return elements


async def student(server: Server, number: int, duration: float, tally: Tally, seated: asyncio.Barrier) -> None:
    rng, mark = np.random.default_rng(number), f"visitor{number}x"
    settings: dict[str, object] = {}
    async with visit(server) as line:
        page = await ask(line, "rules", {})
        box = next(element.text_area.id for element in page if element.text_area.id)
        button = next(element.button.id for element in page if element.button.is_form_submitter)
        await ask(line, "rules", settings, {box: rule_table(RULES, number, mark).to_csv(index=False), button: True})
        settings |= {name: values[0] for name, values in CHOICES.items()}
        await seated.wait()
        await asyncio.sleep(number * PAUSE / VISITORS)
        for _ in range(round(duration / PAUSE)):
            start = time.monotonic()
            name = str(rng.choice(list(CHOICES)))
            settings[name] = rng.choice([value for value in CHOICES[name] if value != settings[name]])
            page = await ask(line, "rules", settings)
            tally.times.append(time.monotonic() - start)
            tally.errors += [
                str(element)[:300]
                for element in page
                if element.exception.message or 'role="alert"' in element.html.body
            ]
            seen = set(re.findall(rb"visitor\d+x", b"".join(element.SerializeToString() for element in page)))
            tally.foreign += bool(seen - {mark.encode()})
            tally.own += mark.encode() in seen
            await asyncio.sleep(start + PAUSE - time.monotonic())


async def teacher(server: Server) -> None:
    async with visit(server) as line:
        await ask(line, "lab", {"view": "paper", "repeats": 100})


async def lesson(server: Server, duration: float) -> tuple[float, float]:
    """The server's CPU seconds for a change, and the median wait. No student's table is large enough for a worker."""
    tally, memory, process = Tally(), [], psutil.Process(server.pid)
    study = asyncio.create_task(teacher(server))
    seated = asyncio.Barrier(VISITORS + 1)
    students = asyncio.gather(*(student(server, number, duration, tally, seated) for number in range(VISITORS)))
    await seated.wait()
    before = sum(process.cpu_times()[:2])
    while not students.done():
        memory.append(process.memory_info().rss / 2**20)
        await asyncio.sleep(1)
    await students
    cost = (sum(process.cpu_times()[:2]) - before) / len(tally.times)
    study.cancel()
    tally.errors += re.findall("Traceback.*", server.log.read_text())
    print(f"{len(tally.times)} changes, {len(tally.errors)} errors", *tally.errors[:3])
    print(f"{tally.own} answers showed the visitor's own rules, and {tally.foreign} another's")
    print(
        f"Time to a whole page: median {statistics.median(tally.times):.2f} s, 95th percentile "
        f"{np.quantile(tally.times, 0.95):.2f} s"
    )
    peaks = [max(part) for part in np.array_split(memory, 6)]
    print(f"Peak memory in each sixth of the run: {', '.join(f'{peak:.0f}' for peak in peaks)} MB")
    print(f"Growth over the second half: {peaks[-1] / peaks[2] - 1:.1%}")
    return cost, statistics.median(tally.times)


def main(duration: float, commit: str) -> None:
    with serve() as server:
        now = asyncio.run(lesson(server, duration))
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", ROOT, folder], check=True)
        subprocess.run(["git", "-C", folder, "checkout", "--quiet", commit], check=True)
        os.environ["PYTHONPATH"] = folder
        with serve(Path(folder, "app.py")) as server:
            then = asyncio.run(lesson(server, duration))
    for figure, seconds, baseline in zip(("CPU time of a change", "Median wait"), now, then, strict=True):
        report(f"{figure}, against that commit's", seconds, baseline)


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 180, sys.argv[2] if sys.argv[2:] else RELEASE)
