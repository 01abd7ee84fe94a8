"""A small site search: irsegd reads the pages, and an `Index` on SQLite holds them."""
