"""Every scikit-learn class. Each is a dataclass, so that a parameter is written once."""
