"""Files → a typed table with column roles → the rows and columns that a model sees."""

from spsvm_core.tables.dataset import Dataset, make_dataset
from spsvm_core.tables.reader import read_table
from spsvm_core.tables.roles import Roles
from spsvm_core.tables.table import Table

__all__ = ["Dataset", "Roles", "Table", "make_dataset", "read_table"]
