"""The job behind each declared operation, in a module of the same name."""
