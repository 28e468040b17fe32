"""The Explorer page: one rule."""
