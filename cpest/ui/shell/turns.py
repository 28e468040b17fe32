"""Visitors' page runs take turns.

Python runs one thread at a time, and threads that all compute lose more time in handing over than in working. A turn
is short, so a slow page holds the next one up only briefly, and then runs beside it.
"""

import gc
import threading
import time

LONGEST = 0.6  # Seconds.
COLLECT_EVERY = 20  # Seconds. Old runs leave cycles that hold whole tables, and Python is slow to notice their size.


class Turns:
    def __init__(self) -> None:
        self._queue, self._over, self._deadline = threading.Lock(), threading.Event(), 0.0
        self._collected = time.monotonic()

    def take(self) -> threading.Event:
        """Wait for a turn. Set the event that is returned to end it."""
        with self._queue:
            self._over.wait(self._deadline - time.monotonic())
            self._over, self._deadline = threading.Event(), time.monotonic() + LONGEST
            return self._over

    def tidy(self) -> None:
        """Collect garbage now and then, after a page has been sent."""
        if time.monotonic() > self._collected + COLLECT_EVERY:
            self._collected = time.monotonic()
            gc.collect()


TURNS = Turns()
