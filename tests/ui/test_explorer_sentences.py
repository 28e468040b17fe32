"""The Explorer's sentences are true across its sliders: the JavaScript writes them, and Python checks each one."""

import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cpest
from cpest.ui.explorer.spec import explorer_spec
from tests.javascript import EXPLORER, says
from tests.ui.test_lesson_sentences import numbers_in

COUNTS = [(r, n) for n in (1, 3, 20, 100) for r in sorted({round(share * n) for share in np.linspace(0, 1, 11)})]
EDGES = np.linspace(0, 1, 51)


def across(**steps):
    return pd.DataFrame(product(*steps.values()), columns=list(steps))


def said_at(settings, **shared):
    addresses = [row | shared for row in settings.astype(str).to_dict("records")]
    return says(EXPLORER, explorer_spec(), addresses)


def assert_numbers(paragraph, expected):
    paragraph = re.sub(r"is nearly ([01])\.", r"is nearly \1 to nearly \1.", paragraph)
    for (shown, slack), true in zip(numbers_in(paragraph), expected, strict=True):
        assert abs(shown - true) <= slack + 1e-6, (paragraph, true)


@pytest.mark.parametrize(("method", "model"), [("unit", "exact"), ("laplace", "exact"), ("sqrt", "winkler")])
def test_each_sentence_under_the_chart_is_true(method, model):
    settings = across(counts=COUNTS, prior=[0.01, 0.3, 0.99], noise=[0, 0.05, 0.2, 0.35, 0.45], t=[0.025])
    settings[["r", "n"]] = settings.pop("counts").tolist()
    settings["t"] = np.resize([0.005, 0.025, 0.1, 0.25], len(settings))
    r, n, prior, noise, t = (settings[name].to_numpy() for name in ("r", "n", "prior", "noise", "t"))
    fit = cpest.estimate(r, n, prior, method=method, noise=noise, noise_model=model, t=t)
    other = cpest.estimate(
        r, n, prior, method=method, noise=noise, noise_model={"exact": "winkler"}.get(model, "exact")
    )
    lower, upper = fit.interval()
    masses = -np.diff([fit.probability_above(edge) for edge in EDGES], axis=0)
    at_ends = [1 - fit.probability_above(0.001), fit.probability_above(0.999)]
    above_half, ratio = fit.probability_above(0.5), cpest.likelihood_ratio(r, n, prior, noise=noise)

    seen = set()
    for row, said in enumerate(said_at(settings, method=method, noise_model=model)):
        if fit.n0[row] == 0:  # Winkler's model has discarded the evidence, and a note says so.
            continue
        for paragraph in said.paragraphs:
            seen.add(paragraph[:18])
            if paragraph.startswith("A rule was right"):
                stated = [r[row], n[row], *[noise[row]] * int(noise[row] > 0), fit.value[row], 0.95]
                assert_numbers(paragraph, [*stated, lower[row], upper[row], t[row], fit.significance[row]])
            elif paragraph.startswith("Winkler's effective"):
                stated = [fit.r_star[row], fit.n_star[row], 1 - fit.n_star[row] / n[row], other.value[row]]
                assert_numbers(". ".join(paragraph.split(". ")[:2]), stated)
            elif paragraph.startswith("The estimate is not"):
                peak = float(re.search(r"near ([\d.]+)", paragraph)[1])
                near = np.abs(EDGES[:-1] + 0.01 - peak) < 0.025
                assert masses[near, row].max() > 0.9 * masses[:, row].max(), (settings.iloc[row], paragraph)
                assert ("on the left" in paragraph) == (fit.value[row] < peak)
            elif paragraph.startswith("The posterior shoots"):
                end = int("up at 1" in paragraph)
                assert_numbers(paragraph, [end, at_ends[end][row], 0.001, end])
                assert ("is thin" in paragraph) == (at_ends[end][row] < 0.05)
            elif paragraph.startswith("The prior is U"):
                assert max(fit.n0[row] * prior[row], fit.n0[row] * (1 - prior[row])) < 1
                assert_numbers(paragraph, [fit.n0[row], prior[row]])
            elif paragraph.startswith("The posterior is a"):
                assert upper[row] - lower[row] < 0.01
            elif paragraph.startswith("Does the rule differ"):
                recorded = [noise[row] + (1 - 2 * noise[row]) * prior[row]] * int(noise[row] > 0)
                assert_numbers(paragraph, [*recorded, ratio[row], stats.chi2.sf(ratio[row], 1), 0.05])
                assert paragraph.endswith("yes.") == (ratio[row] > stats.chi2.isf(0.05, 1))
            elif paragraph.startswith("Is the estimate"):
                assert_numbers(paragraph, [t[row], fit.significance[row], 0.5, above_half[row]])
    assert {"A rule was right o", "Winkler's effectiv", "The estimate is no", "Is the estimate re"} <= seen


@pytest.mark.parametrize("method", ["unit", "m", "pseudo-bayes"])
def test_the_examples_needed_are_enough_and_noise_never_lowers_them(method):
    settings = across(truth=[0, 0.02, 0.3, 0.9, 1], prior=[0.01, 0.05, 0.3, 0.99], noise=[0.1, 0.4], t=[0.025, 0.2])
    stated, is_warned = [], []
    for said in said_at(settings, view="needed", method=method, m="50"):
        stated.append([int(n.replace(",", "")) for n in re.findall(r"it takes n = ([\d,]*\d)", said.text)])
        is_warned.append("sure only through its prior" in said.text)
    clean, noisy = np.array(stated).T
    assert (noisy >= clean).all(), settings[noisy < clean]
    assert 0 < sum(is_warned) < len(settings)

    def reaches_the_goal(n, noise, method):
        r = n * np.minimum(noise + (1 - 2 * noise) * settings.truth, 1)
        return cpest.estimate(r, n, settings.prior, method=method, m=50, noise=noise, t=settings.t).significance >= 0.9

    for n, noise in ((clean, 0), (noisy, settings.noise)):
        assert reaches_the_goal(n, noise, method).all()
        assert reaches_the_goal(np.ceil(n / 0.8), noise, "laplace").all()  # The examples alone nearly do.
        alone = reaches_the_goal(n - 1, noise, "laplace") | ~np.array(is_warned)
        assert not (reaches_the_goal(n - 1, noise, method) & alone & (n > 1)).any()
