"""Random networks, and slow, obvious answers from the full joint table."""

import itertools

import numpy as np
import pandas as pd
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.special import gammaln

from cpest import networks

seeds = st.integers(0, 10**6)


def random_network(rng, size, most_states=3):
    names = [f"v{i}" for i in range(size)]
    states = {name: [f"s{i}" for i in range(rng.integers(2, most_states + 1))] for name in names}
    parents = {name: [names[j] for j in rng.permutation(i)[:3] if rng.random() < 0.6] for i, name in enumerate(names)}
    graph = networks.Network(states, parents)
    tables = {name: rng.dirichlet(np.ones(len(states[name])), graph.shape(name)[:-1]) for name in names}
    return networks.Network(states, parents, tables)


def random_question(rng, net, asked=1):
    pairs = [(str(name), str(rng.choice(net.states[name]))) for name in rng.permutation(list(net.states))]
    return dict(pairs[:asked]), dict(pairs[asked : rng.integers(asked + 1, len(pairs) + 1)])


def with_gaps(rng, data, share):
    return data.mask(rng.random(data.shape) < share)


def known_values(data):
    """Each row as {variable: state}, without its missing values."""
    return [{name: state for name, state in row.items() if pd.notna(state)} for row in data.to_dict("records")]


def joint_table(net, tables):
    names = list(net.states)
    operands = []
    for name in names:
        operands += [tables[name], [names.index(member) for member in net.family(name)]]
    return np.einsum(*operands, range(len(names)))


def agreeing_cells(net, assignment):
    """The index of the joint table's cells that agree with an assignment."""
    return tuple(net.states[name].index(assignment[name]) if name in assignment else slice(None) for name in net.states)


def chance(net, tables, assignment):
    return joint_table(net, tables)[agreeing_cells(net, assignment)].sum()


def conditional(net, tables, query, evidence):
    return chance(net, tables, query | evidence) / chance(net, tables, evidence)


def tallied(net, rows):
    """n(x, pa) from complete rows."""
    counts = {name: np.zeros(net.shape(name)) for name in net.states}
    for row, name in itertools.product(rows, net.states):
        counts[name][tuple(net.states[member].index(row[member]) for member in net.family(name))] += 1
    return counts


def normalised(weights):
    return {name: table / table.sum(axis=-1, keepdims=True) for name, table in weights.items()}


def log_likelihood(net, tables, rows):
    joint = joint_table(net, tables)
    return sum(np.log(joint[agreeing_cells(net, row)].sum()) for row in rows)


def maximise_directly(net, rows, rng, starts=3):
    """The tables under which rows, complete or not, are most likely, by BFGS on the square roots of their cells."""
    ends = np.cumsum([np.prod(net.shape(name)) for name in net.states])
    agrees = np.zeros((len(rows), *map(len, net.states.values())))
    for mask, row in zip(agrees, rows, strict=True):
        mask[agreeing_cells(net, row)] = 1
    agrees = agrees.reshape(len(rows), -1)

    def tables(roots):
        parts = zip(net.states, np.split(roots, ends[:-1]), strict=True)
        return normalised({name: part.reshape(net.shape(name)) ** 2 + 1e-30 for name, part in parts})

    def loss(roots):
        return -np.log(agrees @ joint_table(net, tables(roots)).ravel()).sum()

    fits = [minimize(loss, rng.uniform(0.3, 1, ends[-1]), method="BFGS") for _ in range(starts)]
    return tables(min(fits, key=lambda fit: fit.fun).x)


def marginal_likelihood(net, rows, alpha):
    """P(rows) under Dirichlet priors, summed over every way to complete them."""
    gaps = [(place, name) for place, row in enumerate(rows) for name in net.states if name not in row]
    total = 0
    for states in itertools.product(*(net.states[name] for _, name in gaps)):
        completed = [dict(row) for row in rows]
        for (place, name), state in zip(gaps, states, strict=True):
            completed[place][name] = state
        log_chance = 0
        for counts in tallied(net, completed).values():
            weight = alpha * counts.shape[-1]
            log_chance += (gammaln(counts + alpha) - gammaln(alpha)).sum()
            log_chance -= (gammaln(counts.sum(axis=-1) + weight) - gammaln(weight)).sum()
        total += np.exp(log_chance)
    return total
