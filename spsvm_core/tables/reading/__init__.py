"""Files → tables: one module for each format or layout."""
