"""Text classifiers, compared on one split."""
