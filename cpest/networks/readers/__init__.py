"""Reading networks: a module for each format, and the data for a network."""
