"""The workspace's exploration, which every page that shows the current model shares."""

SLOT = "exploration"  # pages that use this slot for the workspace's own analysis share one job
