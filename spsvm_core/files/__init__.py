"""Results → files: the model, its predictions, tables, the project, the report and a script."""
