"""The live views of the Groups page."""
