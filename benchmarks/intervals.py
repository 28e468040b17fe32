"""How often a network answer's interval holds the truth: python -m benchmarks.intervals

Each trial draws a graph, its tables from the prior (d = 1), a training set, and a new instance that gives the evidence.
"""

from dataclasses import replace

import numpy as np

from cpest import networks
from cpest.common.statistics import mean_and_error
from cpest.common.wording import with_error

SETTINGS = [(20, 0.0, 2000), (200, 0.0, 2000), (50, 0.2, 600)]  # Training rows, the share of values missing, trials.


def network_from_the_prior(rng: np.random.Generator) -> networks.Network:
    """Draw 4 to 7 variables with 2 or 3 states and up to 2 parents each, and uniform Dirichlet tables."""
    names = [f"v{place}" for place in range(rng.integers(4, 8))]
    states = {name: ["a", "b", "c"][: rng.integers(2, 4)] for name in names}
    parents = {}
    for place, name in enumerate(names):
        parents[name] = [names[earlier] for earlier in rng.permutation(place)[:2] if rng.random() < 0.75]
    graph = networks.Network(states, parents)
    tables = {name: rng.dirichlet(np.ones(len(states[name])), graph.shape(name)[:-1]) for name in names}
    return replace(graph, tables=tables)


def trial(size: int, share_missing: float, seed: int) -> dict[str, float]:
    """Ask about one variable, given one to three others of the new instance."""
    rng = np.random.default_rng([size, seed])
    net = network_from_the_prior(rng)
    rows = networks.sample(net, size + 1, seed=int(rng.integers(2**32)))
    instance, data = rows.iloc[0], rows.iloc[1:]
    data = data.mask(rng.random(data.shape) < share_missing)
    asked, *observed = map(str, rng.choice(list(net.states), rng.integers(2, 5), replace=False))
    query, evidence = {asked: "a"}, {name: instance[name] for name in observed}

    answer = networks.estimate(net, data, query, evidence, seed=seed)
    truth = networks.probability(net, query, evidence)
    figures = {}
    for level in (0.95, 0.5):
        lower, upper = answer.interval(level)
        figures[f"the {level:.0%} interval holds the truth"] = float(lower <= truth <= upper)
    figures["significance"] = answer.significance
    figures["Bayes is within 0.025 of the truth"] = abs(answer.bayes - truth) <= 0.025
    figures["EM or the sampler did not converge"] = not (answer.converged and answer.posterior().converged)
    return figures


def main() -> None:
    for size, share_missing, trials in SETTINGS:
        results = [trial(size, share_missing, seed) for seed in range(trials)]
        print(f"{trials:,} trials, {size} rows, {share_missing:.0%} missing")
        for name in results[0]:
            print(f"  {name}: {with_error(*mean_and_error([result[name] for result in results]))}", flush=True)


if __name__ == "__main__":
    main()
