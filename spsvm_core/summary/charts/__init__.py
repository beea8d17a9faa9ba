"""Charts as plain data: Plotly figures that stay still, and the parts of a live view."""
