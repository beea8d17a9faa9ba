"""Refinement: a local search that improves a method's selection, and chooses its model, by their evidence."""

from spsvm_core.selection.refinement.knapsack import PricedRefiner
from spsvm_core.selection.refinement.search import SWAPS_UP_TO, Refined, Refiner

__all__ = ["SWAPS_UP_TO", "PricedRefiner", "Refined", "Refiner"]
