"""The page of a run that starts with few labels or none, and learns as answers come."""
