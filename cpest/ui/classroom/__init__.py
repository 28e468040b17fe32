"""The classroom file: the live Explorer and all the lessons, in one HTML file that works offline."""
