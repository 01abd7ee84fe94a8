"""What running an operation takes: memory to work in, options prepared once, and streams."""
