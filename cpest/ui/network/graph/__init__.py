"""The graph as a picture: where its variables stand, the SVG, and the script that makes it clickable."""
