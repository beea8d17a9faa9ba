"""The live views of the Radius page."""
