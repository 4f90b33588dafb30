"""Tables of transitions as people and spreadsheets save them. Nothing here knows of a model."""

from .flags import read_flags
from .labels import read_labels
from .numbers import read_numbers
from .sources import open_table
from .table import Table

__all__ = ["Table", "open_table", "read_flags", "read_labels", "read_numbers"]
