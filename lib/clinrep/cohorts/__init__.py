"""Patients: simulated, public or your own."""
