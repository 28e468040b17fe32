"""The Lab page: rules learnt from raw data."""
