"""P(C) in a rule table: given for a class, derived from counts, and corrected for noise."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from cpest.common import parameters as p
from cpest.common.arrays import Floats
from cpest.common.errors import InputError, counted, listed, quoted
from cpest.estimation.noise import denoise

Prior = float | Mapping[str, float]
ASSUMED_TOTAL = 998  # Keeps a corrected prior within [0.001, 0.999] where N is unknown.


def from_counts(class_total: Any, total: Any) -> Any:
    """Laplace's estimate P(C) = (s + 1)/(N + 2), from s examples of the class among N (section 3)."""
    return (class_total + 1) / (total + 2)


def corrected(prior: Floats, total: Floats, phi: Floats, psi: Floats) -> Floats:
    """A prior that was counted on noisy labels, with the noise taken out by equation 7."""
    least = from_counts(0, np.where(np.isnan(total), ASSUMED_TOTAL, total))
    return np.clip(denoise(prior, phi, psi), least, 1 - least)


def classes_of(table: pd.DataFrame) -> pd.Series:
    """Each rule's class as text, which is empty where the table names none."""
    if "class" not in table:
        return pd.Series("", table.index, dtype=str)
    return table["class"].fillna("").astype(str)


def by_class(table: pd.DataFrame, values: Mapping[str, float], parameter: p.Parameter) -> Floats:
    """Each rule's entry in {class: value}, or NaN where its class has none."""
    classes = classes_of(table)
    known = set(classes.unique())
    checked = {}
    for name, value in values.items():
        if str(name) not in known:
            others = f"its classes are {listed(sorted(known))}" if known != {""} else "it names no classes"
            raise InputError(f"{parameter.name}: the table has no class {quoted(name)}; {others}.")
        checked[str(name)] = parameter.but(name=f"{parameter.name} of {quoted(name)}").number(value)
    return classes.map(checked).to_numpy(float, na_value=np.nan)


def with_prior(table: pd.DataFrame, prior: Prior | None) -> pd.DataFrame:
    """The table with the caller's P(C) in place of its own."""
    if prior is None:
        return table
    if isinstance(prior, Mapping):
        given = by_class(table, prior, p.PRIOR)
    else:
        given = np.full(len(table), p.PRIOR.number(prior))
        classes = classes_of(table).unique()
        if len(classes) > 1:
            raise InputError(
                f"One prior ({prior}) cannot serve {len(classes):,} classes ({listed(classes)}). "
                "Give one for each: prior={class: P}, or --prior CLASS=P repeated."
            )
    kept = np.isnan(given)
    return table.assign(
        prior=np.where(kept, table.get("prior", np.nan), given),
        prior_source=pd.Series(table.get("prior_source", ""), table.index).where(kept, "given"),
    )


def require(table: pd.DataFrame, prior: Floats) -> None:
    """Refuse to go on while a rule has no P(C)."""
    missing = np.isnan(prior)
    if not missing.any():
        return
    which = f"{counted(int(missing.sum()), 'rule')}, first for rule {missing.argmax() + 1}"
    classes = [name for name in classes_of(table)[missing].unique() if name]
    if classes:
        which += f" (class {listed(classes, 5)})"
    raise InputError(
        f"There is no prior for {which}. Give P(C), the share of all examples that are of the class: in a 'prior' "
        "column, as 'total' and 'class_total' columns, with --prior P or --prior CLASS=P, or with prior= in Python."
    )
