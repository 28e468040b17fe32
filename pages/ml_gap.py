"""Right and wrong maximum likelihood on three variables. One data set is drawn by ui/ml_gap/one_data_set.js."""

from cpest.ui.live.controls import live_component
from cpest.ui.live.routes import file_address
from cpest.ui.ml_gap import controls, many_data_sets
from cpest.ui.ml_gap.spec import ONE_DATA_SET, one_data_set_spec
from cpest.ui.shell import draw
from cpest.ui.shell.page import Page
from cpest.ui.shell.session import remember


def show_many_data_sets(page: Page) -> None:
    side, main = page.columns(chart_first=True)
    with side:
        experiment, p_y = controls.experiment(page)

    curves = remember("curves", experiment, lambda: many_data_sets.curves(experiment))
    with main:
        draw.blocks(curves)
    at_one_point = many_data_sets.at_one_point(experiment, p_y)
    draw.blocks(at_one_point)
    used = [*(chance.name for chance in controls.CHANCES), "size", "alpha", "p_y"]
    page.handout_button(lambda: curves + at_one_point, many_data_sets.code(experiment, p_y), used=used)


with Page("ml_gap") as page:
    view, tab = page.tabs("view", {"one": "One data set", "many": "Many data sets"})
    with tab:
        if view == "one":
            live_component(page, ONE_DATA_SET, one_data_set_spec(handout=file_address("ml-gap")))
        else:
            show_many_data_sets(page)
