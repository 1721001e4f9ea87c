"""Reading a corpus. The statistics are in `core.corpus`, since other tasks use them too."""
