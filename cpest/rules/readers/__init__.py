"""Reading rules: a module for each tool's output."""
