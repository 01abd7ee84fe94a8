"""Index terms and query expansion."""
