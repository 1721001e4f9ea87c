"""Neural parts that tasks compose, and the one loop that trains them."""
