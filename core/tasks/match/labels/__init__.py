"""What people have said about pairs, in files of labels or by reviewing."""
