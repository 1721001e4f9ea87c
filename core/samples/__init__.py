"""Data to try each task on: some that works offline, and public sets that are one click away."""
