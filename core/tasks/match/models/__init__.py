"""The matchers, and the parts that they are built from."""
