"""Conditional probabilities in discrete Bayesian networks: wrong ML, right ML and Bayes."""

from cpest.networks.answers import Answer, estimate
from cpest.networks.builtin import asia, naive_bayes
from cpest.networks.findings import explain
from cpest.networks.fits import compare_tables, fit
from cpest.networks.graphs.suggest import compare_graphs, edge_confidence, suggest_edges
from cpest.networks.inference.question import probability
from cpest.networks.model import Network
from cpest.networks.prediction import predict
from cpest.networks.readers.data import network_from_edges, read_data
from cpest.networks.readers.files import read_network
from cpest.networks.readers.writer import write_network
from cpest.networks.samples import sample
from cpest.networks.studies.classifiers import classifier_study
from cpest.networks.studies.sampling import sampling_study
from cpest.networks.studies.three_variable_studies import three_variable_study

__all__ = [
    "Answer",
    "Network",
    "asia",
    "classifier_study",
    "compare_graphs",
    "compare_tables",
    "edge_confidence",
    "estimate",
    "explain",
    "fit",
    "naive_bayes",
    "network_from_edges",
    "predict",
    "probability",
    "read_data",
    "read_network",
    "sample",
    "sampling_study",
    "suggest_edges",
    "three_variable_study",
    "write_network",
]
