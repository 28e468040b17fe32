"""What a worker runs for the page. Nothing here imports Streamlit."""

from collections.abc import Callable
from typing import Any

from cpest.common.arrays import Progress


def call(compute: Callable[[], Any], progress: Progress) -> Any:
    return compute()
