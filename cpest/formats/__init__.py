"""Files in and out: bytes to a table of text cells, then a module for each kind of content."""
