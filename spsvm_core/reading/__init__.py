"""Files → a typed table."""

from spsvm_core.reading.as_trained import formats_of
from spsvm_core.reading.reader import read_table
from spsvm_core.reading.samples import Samples, read_samples
from spsvm_core.reading.storage import table_from_bytes, table_to_bytes

__all__ = [
    "Samples",
    "formats_of",
    "read_samples",
    "read_table",
    "table_from_bytes",
    "table_to_bytes",
]
