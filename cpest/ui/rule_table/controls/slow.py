"""Work that is quick for most tables, and goes to a worker for a large one."""

from collections.abc import Callable, Sized
from functools import partial
from operator import attrgetter

from cpest.ui.rule_table import work
from cpest.ui.shell import jobs
from cpest.ui.shell.session import Result, remember

MANY_RULES = 5_000  # Up to this size, a result is ready sooner than a worker could be.


def is_large(rules: Sized) -> bool:
    return len(rules) > MANY_RULES


def computed(
    slot: str, key: object, compute: Callable[[], Result], is_slow: bool, label: str = "Estimating…"
) -> Result:
    """Remember a result under a key. A slow `compute` and its result must be picklable."""
    if is_slow:
        return jobs.study(slot, key, partial(work.call, compute), label=label)
    return remember(slot, key, compute)


def prepare(slot: str, owner: object, names: list[str], is_slow: bool) -> None:
    """Fill two or more of an object's cached properties. Only their values come back from a worker, not its table."""
    values = computed(slot, owner, partial(attrgetter(*names), owner), is_slow, "Assessing the rules…")
    for name, value in zip(names, values, strict=True):
        object.__setattr__(owner, name, value)
