"""Classifying from few labels. Every answer is simulated from a data set's own labels."""
