"""The JavaScript that the Explorer and the lessons share, and the Python that serves it or writes it into one file."""
