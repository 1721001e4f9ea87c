"""A finished run's products as they stand now, with their prices, review and exports."""
