"""The graph's layout and its drawing."""

from itertools import combinations, pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

from cpest import networks
from cpest.ui.network.graph.drawing import Drawing
from cpest.ui.network.graph.layout import PAGE_WIDTH, lay_out


def random_graph(size, seed):
    rng = np.random.default_rng(seed)
    names = [f"{'x' * rng.integers(1, 30)}{index}" for index in range(size)]
    parents = {
        name: [names[parent] for parent in rng.permutation(index)[: rng.integers(0, 4)]]
        for index, name in enumerate(names)
    }
    return networks.Network(dict.fromkeys(names, ("a", "b")), parents)


def rectangle(box):
    return box.x - box.width / 2, box.y - box.height / 2, box.x + box.width / 2, box.y + box.height / 2


def overlap(first, second):
    """Whether two rectangles, given by their corners, share more than an edge."""
    return all(first[axis] < second[axis + 2] - 0.01 and second[axis] < first[axis + 2] - 0.01 for axis in (0, 1))


@pytest.mark.parametrize("size", [1, 2, 8, 37, 70])
def test_labels_are_inside_the_drawing_and_clear_of_each_other_and_of_the_arrows(size):
    net = random_graph(size, seed=size)
    layout = lay_out(net)
    labels = [rectangle(box) for box in layout.boxes.values()]
    assert set(layout.boxes) == set(net.states)
    assert set(layout.routes) == {(parent, child) for child in net.states for parent in net.parents[child]}
    assert np.min(labels) >= 0
    assert np.all(np.max(labels, axis=0)[2:] <= [layout.width, layout.height])
    assert not any(overlap(first, second) for first, second in combinations(labels, 2))
    for route in layout.routes.values():
        for start, end in pairwise(route):
            bounds = *np.minimum(start, end), *np.maximum(start, end)  # A bend stays within its ends' rectangle.
            assert not any(overlap(bounds, label) for label in labels)


def test_a_wide_and_shallow_graph_runs_sideways_to_fit_the_page():
    features = [f"feature number {index}" for index in range(30)]
    net = networks.Network(dict.fromkeys(["class", *features], ("a", "b")), {name: ["class"] for name in features})
    layout = lay_out(net)
    assert layout.sideways
    assert layout.width < PAGE_WIDTH
    assert not lay_out(networks.asia()).sideways


def test_names_stay_text_in_the_drawing():
    name = '<b a="1">&'
    net = networks.Network({name: ["<i>"], "other": ["b"]}, {"other": [name]})
    svg = ElementTree.fromstring(Drawing(lay_out(net), {name: "<i>"}, {}).svg())
    query = svg.find("g[@class='variable query']")
    assert query.get("data-name") == query.find("text").text == name
    assert query.find("title").text == f"{name} = <i> (query)"
    assert svg.find("g[@class='arrow']").get("data-parent") == name
