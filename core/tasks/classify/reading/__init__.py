"""Reading a column of texts and a column of classes from a user's files."""
