"""Repeated experiments that compare the estimates with the truth."""
