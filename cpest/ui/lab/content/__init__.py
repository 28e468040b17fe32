"""What the Lab says and shows: a module for each tab."""

from cpest.ui.lab.content.run import shrinkage as shrinkage
