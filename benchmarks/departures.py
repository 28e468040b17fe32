"""Visitors upload a table of 6 MB, get an answer and leave, one after another: does the server's memory level off?

A departed visitor's session is kept for 5 seconds here, in place of two minutes, so that a short run outlasts it. The
baseline is the server's memory after the first visitor.

    python -m benchmarks.departures [VISITORS] [APP]
"""

import asyncio
import sys
from pathlib import Path
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import psutil
import requests
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from benchmarks.browser import ROOT, Server, serve
from benchmarks.classroom import visit

ROWS, KEPT_SECONDS = 100_000, 5
SETTINGS = {"network": "edges", "edges": "ill -> x0, x1", "view": "tables"}
FLAGS = (f"--server.disconnectedSessionTTL={KEPT_SECONDS}", "--server.enableXsrfProtection=false")


def table(seed: int) -> bytes:
    rng = np.random.default_rng(seed)
    rows = pd.DataFrame(rng.normal(size=(ROWS, 9)).round(3)).add_prefix("x")
    return str(rows.assign(ill=rng.choice(["yes", "no"], ROWS)).to_csv(index=False)).encode()


async def run(line: Any, message: BackMsg) -> list[ForwardMsg]:
    message.rerun_script.page_name, message.rerun_script.query_string = "network", urlencode(SETTINGS)
    await line.send(message.SerializeToString())
    answers = [ForwardMsg.FromString(await line.recv())]
    while not answers[-1].HasField("script_finished") or answers[-1].script_finished:
        answers.append(ForwardMsg.FromString(await line.recv()))
    return answers


async def visitor(server: Server, number: int) -> None:
    async with visit(server) as line:
        page = await run(line, BackMsg())
        session = next(filter(None, (answer.new_session.initialize.session_id for answer in page)))
        uploader = next(filter(None, (answer.delta.new_element.file_uploader.id for answer in page)))
        with requests.Session() as client:
            client.trust_env = False
            address = f"{server.url}/_stcore/upload_file/{session}/table"
            client.put(address, files={"file": ("table.csv", table(number))}).raise_for_status()
        message = BackMsg()
        files = message.rerun_script.widget_states.widgets.add(id=uploader).file_uploader_state_value
        files.uploaded_file_info.add(file_id="table", name="table.csv")
        if not any("P(ill)" in answer.delta.new_element.html.body for answer in await run(line, message)):
            raise RuntimeError(f"The visitor got no answer.\n{server.log.read_text()}")


async def day(server: Server, visitors: int) -> None:
    process, memory = psutil.Process(server.pid), []
    for number in range(visitors):
        await visitor(server, number)
        memory.append(process.memory_info().rss / 2**20)
    await asyncio.sleep(3 * KEPT_SECONDS)
    idle, half = process.memory_info().rss / 2**20, visitors // 2
    print(f"Memory after each visitor: {', '.join(f'{size:.0f}' for size in memory)} MB")
    print(f"Growth over the second half: {np.polyfit(range(half, visitors), memory[half:], 1)[0]:.1f} MB a visitor")
    print(f"Once all have left: {idle:.0f} MB, {idle / memory[0]:.2f} of the memory after the first")


if __name__ == "__main__":
    with serve(Path(sys.argv[2]) if sys.argv[2:] else ROOT / "app.py", *FLAGS) as running:
        asyncio.run(day(running, int(sys.argv[1]) if sys.argv[1:] else 16))
