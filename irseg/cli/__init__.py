"""The `irseg` command: a subcommand for each declared operation, and a few of its own."""
