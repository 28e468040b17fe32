"""Content that several pages show."""
