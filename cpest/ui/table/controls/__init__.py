"""The widgets of Your table."""
