"""Algorithms that scikit-learn, statsmodels and pgmpy lack."""
