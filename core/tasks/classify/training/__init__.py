"""Tuning, cross-validation, calibration and blending, which are the same for every model."""
