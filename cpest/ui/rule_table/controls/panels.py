"""Panels that cost nothing while they are folded."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from cpest.common.parameters import Parameter
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.settings import Options


class Closed:
    """Stands in for the controls of a folded panel. It reads their settings, and draws nothing."""

    def __init__(self, page: Controls) -> None:
        self.slider = self.number = page.value
        self.toggle, self._page = page.flag, page

    def maybe(self, parameter: Parameter, placeholder: str) -> float | None:
        return self._page.optional(parameter)

    def choice(self, name: str, label: str, options: Options, default: str | None = None, **look: Any) -> str:
        return self._page.chosen(name, label, options, default)


Form = Controls | Closed


@contextmanager
def panel(form: Form, title: str) -> Iterator[Form]:
    """A folded panel, which may stand inside another."""
    if isinstance(form, Closed):
        yield form
        return
    with form.folded(title, lazy=True) as is_open:
        yield form if is_open else Closed(form)
