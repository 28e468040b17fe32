"""Lessons that students do. Each is one entry in `content`, which player.js runs in the dashboard and in a file."""
