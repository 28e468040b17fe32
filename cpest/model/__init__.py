"""The one model of a table, and the posterior of any set of its rows."""
