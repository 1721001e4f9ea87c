"""The topic models."""
