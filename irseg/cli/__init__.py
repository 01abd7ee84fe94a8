"""The `irseg` command, with one module for each subcommand."""
