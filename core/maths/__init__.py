"""Numerical methods that several tasks share."""
