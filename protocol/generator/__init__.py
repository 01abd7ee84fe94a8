"""Writes the files that follow from `irseg_protocol.operations`."""
