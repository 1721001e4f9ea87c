"""The tasks, a folder each, and the contract that they all meet."""
