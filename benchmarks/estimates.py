"""A million estimates with their significance, against two bare calls of the incomplete beta function."""

import resource
import sys
from functools import partial

import numpy as np
from scipy.special import betainc

import cpest
from benchmarks.tables import rule_table
from benchmarks.timing import report, seconds
from cpest.common.arrays import Floats


def ours(r: Floats, n: Floats, noise: float) -> object:
    result = cpest.estimate(r, n, 0.3, noise=noise)
    return result.value, result.significance


def main() -> None:
    r, n = rule_table(1_000_000)[["r", "n"]].to_numpy(float).T
    jitter = 1 + np.random.default_rng(1).random(len(n)) / 100
    for name, right, covered, repeats in (("shared counts", r, n, 5), ("no two alike", r * jitter, n * jitter, 1)):
        a, b = right + 0.3, covered - right + 0.7
        ends = np.clip(a / (a + b) + [[-0.025], [0.025]], 0, 1)
        jobs = [partial(ours, right, covered, noise) for noise in (0, 0.1)]
        bare, *times = seconds(partial(betainc, a, b, ends), *jobs, repeats=repeats)
        for noise, time in zip(("no noise", "η = 0.1"), times, strict=True):
            report(f"{name}, {noise}", time, bare)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
        print(f"  peak memory of the whole process so far: {peak:.0f} MB")


if __name__ == "__main__":
    main()
