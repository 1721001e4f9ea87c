"""Finding the texts that repeat one another, and keeping them on one side of the split."""
