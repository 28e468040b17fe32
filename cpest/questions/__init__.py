"""The public face of a table: questions, comparisons and the classifier."""
