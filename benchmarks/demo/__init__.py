"""How long a visitor waits, measured in Chromium."""
