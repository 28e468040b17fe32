"""The earlier names of `data` and `attribute`."""

from cpest.tables.attribute import Attribute
from cpest.tables.data import DataTable as Examples

__all__ = ["Attribute", "Examples"]
