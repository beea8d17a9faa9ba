"""Every scikit-learn class."""
