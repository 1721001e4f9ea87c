"""From a model's scores to verdicts that agree with one another."""
