"""Marks: students' saved answers as a gradebook, and as a picture of each lesson."""
