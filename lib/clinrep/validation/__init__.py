"""One resampling engine, and measures returned as tables."""
