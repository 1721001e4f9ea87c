"""The views of a run's words, which every task that keeps its texts can show."""
