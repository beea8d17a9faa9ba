"""The radius-margin SVMs and the relative margin machine: estimators, paths, tuning and methods."""
