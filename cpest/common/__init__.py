"""What every subject shares: errors, limits, parameters, array types and number formatting."""
