"""Visitors' page runs take turns.

Python runs one thread at a time, and threads that all compute lose more time in handing over than in working. A turn
is short, so a slow page holds the next one up only briefly, and then runs beside it.
"""

import threading
import time

LONGEST = 0.6  # Seconds.


class Turns:
    def __init__(self) -> None:
        self._queue, self._over, self._deadline = threading.Lock(), threading.Event(), 0.0

    def take(self) -> threading.Event:
        """Wait for a turn. Set the event that is returned to end it."""
        with self._queue:
            self._over.wait(self._deadline - time.monotonic())
            self._over, self._deadline = threading.Event(), time.monotonic() + LONGEST
            return self._over


TURNS = Turns()
