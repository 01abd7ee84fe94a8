"""A small site search: irsegd makes the terms, and SQLite FTS5 holds them."""
