"""The pages without a browser."""

from cpest import networks
from cpest.common.wording import number
from tests.conftest import SAMPLES
from tests.pages import labelled, page, ran, said, upload


def test_sampled_data_is_shown_beside_the_truth():
    truth = networks.probability(networks.asia(), {"tub": "yes"}, {"asia": "yes", "xray": "yes"})
    assert f"Truth {number(truth)}" in said(page("network"))


def test_typed_edges_and_a_network_that_cannot_be_read():
    app = ran(labelled(page("network").selectbox, "Network").set_value("edges"))
    app = ran(
        upload(app, "Data table", (SAMPLES / "lawn.csv").read_bytes()).text_area[0].set_value("rain, sprinkler -> wet")
    )
    assert "3 variables, and 7 rows" in said(app)
    app = upload(ran(labelled(app.selectbox, "Network").set_value("file")), "Network file", b"variable x {")
    assert "never closed" in said(app)
    assert "3 variables, and 7 rows" in said(app)
