"""Tables in and out: bytes to text cells to typed columns, and exports."""
