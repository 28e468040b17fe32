"""Every sentence of every lesson is true over the whole range of its controls.

The player's own JavaScript writes the sentences. For each lesson, a function here states its claims: a phrase, the
settings at which a sentence may have that phrase, and the numbers of that sentence, computed afresh in Python.
"""

import math
import re
from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import cpest
from cpest import lab
from cpest.networks.studies.three_variables import Tally
from cpest.ui.lessons.content import LESSONS, estimating, selecting, trusting
from cpest.ui.lessons.spec import lesson_spec
from cpest.ui.lessons.stage import Slider
from tests import javascript

MOST_SETTINGS = 5000
ALWAYS = True
NUMBER = re.compile(r"(?<![\w.])(\d+(?:,\d{3})*(?:\.\d+)?(?:e[-+]\d+)?)(%?)")
SENTENCES = """
    import { viewOf } from "./lessons/formula.js";
    result = given.settings.map((values) => {
      const { sentences, table } = viewOf(given.lesson, values);
      return [...sentences.filter(Boolean), ...(table?.rows ?? []).map((row) => row.join(" "))];
    });
"""


def settings_of(lesson):
    """Every combination of steps, with the ends of what can be typed. Past MOST_SETTINGS, long sliders are thinned."""
    steps = {control.name: control.steps() for control in lesson.controls}
    while math.prod(map(len, steps.values())) > MOST_SETTINGS:
        longest = max(steps, key=lambda name: len(steps[name]))
        values = steps[longest]
        steps[longest] = [*values[:6], *values[6:-1:2], values[-1]]
    for control in lesson.controls:
        if isinstance(control, Slider) and (
            lesson.ahead is None or control.name not in dict(lesson.ahead.spec()["steps"])
        ):
            low, high, ends = control.parameter.low, control.parameter.high, control.parameter.ends
            typed = [low + 0.001 if ends[0] == "(" else low, high - 0.001 if ends[1] == ")" else high]
            steps[control.name] = sorted({*steps[control.name], *typed})
    return pd.DataFrame(product(*steps.values()), columns=list(steps))


def base_rate(ill, found, alarms):
    hits, false_alarms = (np.floor(count / 100 + 0.5) for count in (ill * found, (1000 - ill) * alarms))
    positive = hits + false_alarms
    yield "Call a positive test", ALWAYS, [ill, hits, hits / ill, positive, hits, hits / positive]
    yield "every positive is ill", hits == positive, []
    yield "Most positives are healthy", hits / positive < 0.5, [ill / 1000]
    yield "At least half", (hits / positive >= 0.5) & (hits < positive), [ill / 1000]


def three_of_three(n, prior, m):
    fit = cpest.estimate(n, n, prior, method="m", m=m)
    yield "the estimate is", ALWAYS, [n, n, n, m, prior, n, m, fit.value, 0.95, *fit.interval()]
    yield "cannot rule it out", 0.7**n > 0.05, [0.7, n, n, 0.7**n]
    yield "speak against", 0.7**n <= 0.05, [0.7, n, n, 0.7**n]


def draw(n, noise, rule, truth):
    examples = {key: estimating.drawn_examples(*key)["examples"] for key in set(zip(rule, noise, strict=True))}
    drawn = pd.Series([examples[name, rate][: int(size)] for name, rate, size in zip(rule, noise, n, strict=True)])
    r, flips = drawn.str.count("[rR]").to_numpy(), drawn.str.count("[RW]").to_numpy()
    fit = cpest.estimate(r, n, 0.5, method="laplace", noise=noise)
    lower, upper = fit.interval()
    p = np.array([estimating.HIDDEN_RULES[name] for name in rule])
    inside = (lower < p) & (p < upper)
    yield "Nothing has been drawn", n == 0, []
    yield "Recorded as right", n > 0, [r, n, fit.value, 0.95, lower, upper]
    yield "Flipped", (n > 0) & (noise > 0), [flips, n, (r + 1) / (n + 2)]
    yield "inside the interval", (truth == "shown") & inside, [p]
    yield "outside the interval", (truth == "shown") & ~inside, [p, 0.95]


def what_m_does(m, n):
    value = cpest.estimate(0.9 * n, n, 0.3, method="m", m=m).value
    halfway = np.isclose(value, 0.6, rtol=0, atol=1e-9)
    yield "weighted mean", ALWAYS, [0.9, n / (n + m), 0.3, value]
    yield "nearer to r/n", (value > 0.6) & ~halfway, []
    yield "nearer to P(C)", (value < 0.6) & ~halfway, []
    yield "halfway", halfway, []


def noise_costs(noise, r):
    exact, clean = cpest.estimate(r, 100, 0.3, noise=noise).value, cpest.estimate(r, 100, 0.3).value
    winkler = cpest.estimate(r, 100, 0.3, noise=noise, noise_model="winkler")
    corrected = np.clip((r / 100 - noise) / (1 - 2 * noise), 0, 1)
    between = (noise + 1e-9 < r / 100) & (r / 100 < 1 - noise - 1e-9)
    assert (winkler.n_star[noise > 0] < 100).all()
    yield "curves coincide", noise == 0, [clean]
    yield "see them part", noise == 0, []
    yield "corrected for the flips", noise > 0, [r / 100, corrected, exact, clean]
    yield "costs information", (noise > 0) & between, [100, winkler.n_star, winkler.value]
    yield "breaks down", (noise > 0) & ~between, [noise, 1, 1 - noise, winkler.n_star, winkler.value]


def interval(world, n, run):
    runs, long_run, widths = [], [], []
    for name, size, number in zip(world, n.astype(int), run, strict=True):
        truth, lower, upper = (
            values[100 * number - 100 : 100 * number] for values in trusting.simulated_intervals(name, size)
        )
        runs.append(np.sum((lower <= truth) & (truth <= upper)))
        widths.append(np.mean(upper - lower))
        long_run.append(trusting.simulated_intervals(name, size).hold.mean())
        assert long_run[-1] == pytest.approx(exact_coverage(name, size), abs=0.012)
    numbers = [np.array(runs), 100, 20_000, np.array(long_run)]
    yield "That is the promise", np.isclose(long_run, 0.95, atol=0.005) & (world == "prior"), numbers
    yield "nothing is promised", world == "fixed", numbers
    yield "the promise is void", (np.array(long_run) < 0.9) & (world == "selected"), numbers
    yield "wide on average", ALWAYS, [n.astype(int), np.array(widths)]


def exact_coverage(world, n):
    if world == "prior":
        return 0.95
    truth, rivals = (0.9, 1) if world == "fixed" else (0.5, 20)
    r = np.arange(n + 1)
    chances = np.diff(stats.binom.cdf(r, n, truth) ** rivals, prepend=0)
    lower, upper = stats.beta.interval(0.95, r + 0.5, n - r + 0.5)
    return chances[(lower <= truth) & (truth <= upper)].sum()


def pseudo_bayes(r):
    fit, unit = cpest.estimate(r, 10, 0.3, method="pseudo-bayes"), cpest.estimate(r, 10, 0.3)
    certain = fit.significance == 1
    yield "Pseudo-Bayes estimates", ALWAYS, [fit.value, fit.significance, unit.value, unit.significance]
    yield "examples agree", certain & (r % 10 == 0), [1, 10, fit.n0]
    yield "infinite", certain & np.isinf(fit.n0), [1]
    yield "ordinary curve", ~certain, [1, fit.n0]


def significance(n):
    chance = cpest.estimate(0.9 * n, n, 0.9).significance
    yield "so it is reliable", chance > 0.9, [n, 0.025, chance]
    yield "not yet reliable", chance <= 0.9, [n, 0.025, chance, 0.9]
    yield "however many people", ALWAYS, [cpest.likelihood_ratio(0.9 * n, n, 0.9)]
    for name, (accuracy, prior) in trusting.CONFERENCE.items():
        ratio = cpest.likelihood_ratio(accuracy * n, n, prior)
        fit = cpest.estimate(accuracy * n, n, prior)
        yield name, ALWAYS, [accuracy, prior, fit.significance, ratio, stats.chi2.sf(ratio, 1)]


def coin_flips(tried, pick, step):
    finalists = selecting.coin_finalists()
    rules = pd.DataFrame([finalists[size].loc[name] for size, name in zip(tried, pick, strict=True)])
    r, n, prior, test_r, test_n, assessed, lower, upper = (
        rules[name].to_numpy(float) for name in ("r", "n", "prior", "test_r", "test_n", "estimate", "lower", "upper")
    )
    is_best = r / n == np.array([(finalists[size].r / finalists[size].n).max() for size in tried])
    unit = cpest.estimate(r, n, prior)
    yield "training rows, which is", ALWAYS, [r, n, r / n, unit.value, 0.95, *unit.interval()]
    yield "Another of the five", (step == "pick") & ~is_best, [2]
    yield "None of the", (step == "pick") & is_best, [tried.astype(int), 2]
    yield "On fresh rows", step != "pick", [test_r, test_n, test_r / test_n, 0.5]
    yield "The assessed estimate", step == "assess", [assessed, lower, upper]


def selection(max_length):
    rows = []
    for length in max_length:
        rules = cpest.estimate_rules(lab.run("proteins", max_length=length).table).query("test_n > 0")
        trained, tested = rules.r / rules.n, rules.test_r / rules.test_n
        within = ((rules.estimate - tested).abs() <= 0.025).sum()
        rows.append(
            [len(rules), trained.mean(), tested.mean(), (tested < trained).sum(), rules.significance.sum(), within]
        )
    size, trained, tested, worse, expected, within = np.array(rows).T
    yield "got worse", ALWAYS, [max_length, size, trained, tested, worse, size]
    yield "knows nothing of the search", ALWAYS, [expected, size, 0.025, within]


def simpson(severe_new, severe_old):
    new, old = 90 - 4 * severe_new // 10, 80 - 4 * severe_old // 10
    yield "Like for like", ALWAYS, [10, 0.9, 0.8, 0.5, 0.4]
    yield "the totals show that too", new - old == 10, [new, old]
    yield "looks worse overall", (new < old) & (severe_new > severe_old), [new, old]
    yield "understate", (old <= new) & (new < old + 10) & (severe_new > severe_old), [new, old]
    yield "overstate", (new > old + 10) & (severe_new < severe_old), [new, old]
    for name, severe, cured, rate in (("New", severe_new, new, 0.5), ("Old", severe_old, old, 0.4)):
        yield f"{name} ", ALWAYS, [cured - rate * severe, 100 - severe, rate * severe, severe, cured, 100]


def maximum_likelihood(x2_y, x2_not_y):
    tally = Tally(*np.broadcast_arrays(50, 50, x2_y, 50, 1, x2_not_y))
    wrong, right = tally.wrong_ml(), tally.right_ml()
    gap = np.abs(wrong - right)
    assert np.allclose(*tally.best_range())  # The sentences speak of one answer.
    yield "Bayes says", ALWAYS, [right, tally.bayes(1)]
    yield "undefined", np.isnan(wrong), [2]
    yield "takes that for impossible", (wrong == 0) & (right > 0.5), [0, 2]
    yield " too.", gap < 0.0005, [wrong]
    yield "a gap of", (gap >= 0.0005) & (wrong > 0), [wrong, gap]


CLAIMS = {
    "base-rate": base_rate,
    "three-of-three": three_of_three,
    "draw": draw,
    "m": what_m_does,
    "noise": noise_costs,
    "interval": interval,
    "pseudo-bayes": pseudo_bayes,
    "significance": significance,
    "coin-flips": coin_flips,
    "selection": selection,
    "simpson": simpson,
    "maximum-likelihood": maximum_likelihood,
}


def numbers_in(sentence):
    """Each number of a sentence, with how far it may be from the value that it was rounded from."""
    sentence = sentence.replace("e−", "e-").replace("is nearly 1.", "is nearly 1 to nearly 1.")
    for match in NUMBER.finditer(sentence):
        digits, scale = match[1].replace(",", ""), 0.01 if match[2] else 1
        mantissa, _, exponent = digits.partition("e")
        last_place = 10.0 ** (int(exponent or 0) - len(mantissa.partition(".")[2]))
        if sentence[: match.start()].endswith(("over ", "under ")) and "." in digits:
            slack = last_place
        else:
            slack = min(last_place / 2, max(0.05 * float(digits), 0.005))  # Trailing zeros are left off.
        yield scale * float(digits), scale * slack * 1.001


@pytest.mark.parametrize("address", LESSONS)
def test_every_sentence_is_true_at_every_setting(address):
    settings = settings_of(LESSONS[address].build())
    written = javascript.run(SENTENCES, {"lesson": lesson_spec(address), "settings": settings.to_dict("records")})
    checked = np.zeros(len(settings), int)
    for phrase, holds, numbers in CLAIMS[address](**{name: settings[name].to_numpy() for name in settings}):
        holds, *numbers = np.broadcast_arrays(holds, *numbers, checked)[:-1]
        assert holds.any(), f"No setting says: {phrase}"
        for row, sentences in enumerate(written):
            matching = [sentence for sentence in sentences if phrase in sentence]
            assert len(matching) == holds[row], (phrase, settings.iloc[row], sentences)
            for sentence in matching:
                assert not re.search(r"NaN|undefined\b(?!\.)|null|–|0\.9{7}", sentence), sentence
                for (shown, slack), true in zip(numbers_in(sentence), numbers, strict=True):
                    assert abs(shown - true[row]) <= slack, (sentence, true[row])
        checked += holds
    assert checked.tolist() == [len(sentences) for sentences in written], "A sentence has no claim."


def test_the_assessment_is_said_to_hold_the_truth_only_where_it_does():
    for tried, rules in selecting.coin_finalists().items():
        for pick, rule in rules.iterrows():
            sentence = selecting.coin_view(tried, pick, "assess").sentences[-1]
            assert sentence.endswith("holds the truth.") == (rule.lower <= 0.5 <= rule.upper)
