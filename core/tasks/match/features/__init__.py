"""What is computed from the tables without labels: candidate pairs, and their features."""
