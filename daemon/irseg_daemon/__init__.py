"""irsegd, the daemon that serves an engine over ZeroMQ and HTTP."""
