"""The slower checks of a result, which run only when asked for."""
