"""What the Lab says and shows: a module for each tab."""
