"""The page Your network: a query on any Bayesian network."""
