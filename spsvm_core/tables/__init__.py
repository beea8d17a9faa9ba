"""Files → a typed table with column roles → the rows and columns that a model sees."""

from spsvm_core.tables.dataset import Dataset, feature_types, make_dataset
from spsvm_core.tables.options import AmbiguousInput, ReadOptions
from spsvm_core.tables.reading.reader import read_table
from spsvm_core.tables.reading.samples import Samples, low_values, read_samples
from spsvm_core.tables.roles import Roles
from spsvm_core.tables.storage import table_from_bytes, table_to_bytes
from spsvm_core.tables.table import Table

__all__ = [
    "AmbiguousInput",
    "Dataset",
    "ReadOptions",
    "Roles",
    "Samples",
    "Table",
    "feature_types",
    "low_values",
    "make_dataset",
    "read_samples",
    "read_table",
    "table_from_bytes",
    "table_to_bytes",
]
