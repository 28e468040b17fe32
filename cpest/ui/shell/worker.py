"""The process that runs one long study. It reads a job from its parent, and writes back progress and the result."""

import os
import pickle
import sys

from cpest.common.errors import InputError


def send(kind: str, content: object) -> None:
    pickle.dump((kind, content), sys.stdout.buffer)
    sys.stdout.buffer.flush()


if __name__ == "__main__":
    if hasattr(os, "nice"):
        os.nice(15)  # Pages come first.
    job = pickle.load(sys.stdin.buffer)
    try:
        send("result", job(progress=lambda share: send("progress", share)))
    except InputError as error:
        send("error", str(error))
