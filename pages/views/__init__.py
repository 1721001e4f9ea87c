"""What only one page draws, in a folder for each."""
