"""Slow work, which a worker does once the rest of the page stands. Until then the page shows what it has."""

from collections.abc import Callable
from copy import copy
from typing import Any, cast

import streamlit as st

from cpest.common.arrays import no_progress
from cpest.common.errors import InputError
from cpest.ui.shell import jobs
from cpest.ui.shell.session import Result, remember


class Background:
    """The jobs that one run of the page waits for, in the order in which it asked."""

    def __init__(self) -> None:
        self._waiting: list[Callable[[], None]] = []

    def result(
        self, slot: str, key: object, job: Callable[..., Result], label: str = "", quick: bool = False
    ) -> Result | None:
        """The job's result, or None while there is none. Its refusal is raised.

        A `quick` job is done at once. Any other is started if it has a `label`, with its progress bar in this place.
        """
        outcome: list[Any] = remember(f"{slot} outcome", key, list)
        place = st.empty()

        def run() -> None:
            try:
                with place.container():
                    outcome.append(job(progress=no_progress) if quick else jobs.study(slot, key, job, label=label))
            except InputError as error:
                outcome.append(copy(error))

        if not outcome and quick:
            run()
        if not outcome:
            if label:
                self._waiting.append(run)
            return None
        if isinstance(outcome[0], InputError):
            raise copy(outcome[0])
        return cast(Result, outcome[0])

    def finish(self) -> None:
        """Wait for the first job, and then run the page again."""
        if self._waiting:
            self._waiting[0]()
            st.rerun()
