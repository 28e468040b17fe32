"""Rules that another page hands to the Rule table."""

from uuid import uuid4

import pandas as pd

from cpest.ui.rule_table.controls.source import DATA, RULES
from cpest.ui.shell.controls import Controls
from cpest.ui.shell.files import File
from cpest.ui.shell.sources import Source

PAGE = "rules"


def send_rules(
    name: str, table: pd.DataFrame, training: pd.DataFrame | bytes | None = None, *, target: str = "", credit: str = ""
) -> None:
    """Make these the Rule table's rules, with settings of their own. The caller then switches to that page.

    `training` has the rows that the rules were learnt on, and `target` its class column if the rules do not name it.
    """
    file = File(name, table, credit, key=uuid4().hex)
    Controls(PAGE).hold(RULES, file)
    source = Source(PAGE, file)
    source.put("target", target, "")
    if training is not None:
        source.hold(DATA, File("its training data", training))
