"""The rare options, folded away."""

from typing import Any

from cpest.common import parameters as p
from cpest.ui.shell.page import Page

BDEU = "BDeu: spread d over each table"


def more_options(page: Page, view: str) -> dict[str, Any]:
    """Draw the options that bear on the open tab, and return the keywords for fitting."""
    with page.folded("More options"):
        if view == "estimates":
            page.slider(p.T)
        return {"alpha": page.slider(p.ALPHA), "bdeu": page.toggle("bdeu", BDEU), "seed": page.integer(p.SEED)}
