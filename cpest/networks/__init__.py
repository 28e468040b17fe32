"""Conditional probabilities in discrete Bayesian networks: wrong ML, right ML and Bayes."""

from cpest.networks.answers import Answer, estimate
from cpest.networks.builtin import asia, naive_bayes
from cpest.networks.classifiers import classifier_study
from cpest.networks.fits import fit
from cpest.networks.inference import probability
from cpest.networks.model import Network
from cpest.networks.readers.data import network_from_edges, read_data
from cpest.networks.readers.files import read_network
from cpest.networks.readers.writer import write_network
from cpest.networks.samples import sample
from cpest.networks.study import sampling_study
from cpest.networks.suggest import suggest_edges
from cpest.networks.three_variable_studies import three_variable_study

__all__ = [
    "Answer",
    "Network",
    "asia",
    "classifier_study",
    "estimate",
    "fit",
    "naive_bayes",
    "network_from_edges",
    "probability",
    "read_data",
    "read_network",
    "sample",
    "sampling_study",
    "suggest_edges",
    "three_variable_study",
    "write_network",
]
