"""What is said and shown about a result, as blocks. The pages, the lessons and the handouts all draw these."""
