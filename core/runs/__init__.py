"""Run folders, the workspaces that hold them, and the jobs that fill them."""
