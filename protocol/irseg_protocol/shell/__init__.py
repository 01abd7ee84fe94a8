"""What `irsegctl` and `irseg` share. Nothing here imports ZeroMQ or the engine."""
