"""The case that What if? opens on, until the user changes any box."""

from collections.abc import Iterator, Mapping, MutableMapping

BLANK = "blank"  # Set once the user has emptied every box.


class WorkedCase(MutableMapping[str, str]):
    """A page's settings, with those of a worked case while none of `prefixes` has any. A change makes them its own."""

    def __init__(
        self, settings: MutableMapping[str, str], worked: Mapping[str, str], prefixes: tuple[str, ...]
    ) -> None:
        self._settings, self._worked, self._prefixes = settings, worked, prefixes

    @property
    def _is_shown(self) -> bool:
        return BLANK not in self._settings and not self._has_own

    @property
    def _has_own(self) -> bool:
        return any(name.startswith(self._prefixes) for name in self._settings)

    @property
    def _all(self) -> Mapping[str, str]:
        return {**self._settings, **self._worked} if self._is_shown else self._settings

    def __getitem__(self, name: str) -> str:
        return self._all[name]

    def __setitem__(self, name: str, text: str) -> None:
        if self.get(name) != text:
            self._settings.update({**self._all, name: text})
            self._settings.pop(BLANK, None)

    def __delitem__(self, name: str) -> None:
        self._settings.update(dict(self._all))
        del self._settings[name]
        if not self._has_own:
            self._settings[BLANK] = "1"

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return len(self._all)
