"""Results in, Plotly figures and Dash components out."""
