"""Plans, and what runs them: joblib, Dask and the dashboard's pool."""
