"""Reading a user's product files into records."""
