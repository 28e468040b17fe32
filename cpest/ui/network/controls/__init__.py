"""The page's widgets, and the tabs that they drive."""
