"""What a class takes home: the classroom file and the live handouts, which work offline, and the answer key."""
