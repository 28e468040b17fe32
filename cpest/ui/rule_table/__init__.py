"""The Rule table page: many rules."""
