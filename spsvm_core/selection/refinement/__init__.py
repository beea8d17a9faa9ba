"""Refinement: a guarded local search that improves a method's selection, and its ridge model."""

from spsvm_core.selection.refinement.knapsack import PricedRefiner
from spsvm_core.selection.refinement.search import SWAPS_UP_TO, Refiner

__all__ = ["SWAPS_UP_TO", "PricedRefiner", "Refiner"]
