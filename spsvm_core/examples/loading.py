"""The examples, for the library."""

from spsvm_core.examples.catalogue import EXAMPLES
from spsvm_core.tables import Table
from spsvm_core.wording import unknown


def load_example(name: str) -> Table:
    """A bundled table.

    The names are wdbc, ionosphere, spambase, abalone, adult, digits, concrete, orange, waveform, expression,
    clinic and channel.
    """
    if name not in EXAMPLES:
        raise unknown("example", name, list(EXAMPLES))
    return EXAMPLES[name].load()
