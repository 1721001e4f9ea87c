"""Correcting a finished run's labels, and carrying the corrections into the next run."""
