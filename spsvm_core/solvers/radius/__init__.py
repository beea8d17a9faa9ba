"""The radius-margin SVMs of Do and Kalousis (2013), solved on working sets and certified by their duals."""

from spsvm_core.solvers.radius.constraint_generation import solve
from spsvm_core.solvers.radius.problem import RadiusProblem, RadiusSolution

__all__ = ["RadiusProblem", "RadiusSolution", "solve"]
