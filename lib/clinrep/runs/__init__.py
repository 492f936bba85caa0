"""Parameters, papermill, results and sweeps."""
