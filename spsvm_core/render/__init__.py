"""A summary as a live view, a report or terminal text. Nothing here decides what is said."""
