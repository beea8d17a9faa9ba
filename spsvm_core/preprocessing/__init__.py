"""From a table to a design matrix, remembering each encoded column's source."""
