"""Estimates for rules that were selected on their counts. Arrays go in and come out."""
