"""From a model's scores to what its user reads. Each task names its `PredictionRule`."""
