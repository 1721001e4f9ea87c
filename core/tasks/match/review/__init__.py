"""A finished run's verdicts as they stand now, to review and to export."""
