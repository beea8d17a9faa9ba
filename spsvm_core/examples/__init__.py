"""Real and simulated tables to start from."""

from spsvm_core.examples.catalogue import EXAMPLES, Example

__all__ = ["EXAMPLES", "Example"]
