"""One rule's probability: label noise, posteriors and the estimators."""
