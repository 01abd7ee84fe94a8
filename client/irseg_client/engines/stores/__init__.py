"""Each engine as a `Store` for `Index`."""
