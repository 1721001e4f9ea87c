"""From files to a task's data: column roles, splits, documents and people's annotations."""
