"""A result as sections of sentences, figures, tables and charts, in plain data. Start at `sections.py`."""
