"""What the page says, as blocks."""
