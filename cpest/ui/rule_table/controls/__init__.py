"""The Rule table's widgets."""
