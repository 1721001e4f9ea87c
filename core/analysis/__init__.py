"""What tasks share about results: neighbours, maps and intervals."""
