"""The smallest ball around the rows, their diameter, and the bounds that approximate the radius."""

from spsvm_core.geometry.bounds import LEMMA_FACTOR, RadiusBounds, RadiusTracker, radius_bounds

__all__ = ["LEMMA_FACTOR", "RadiusBounds", "RadiusTracker", "radius_bounds"]
