"""Fuzzy highlighting: tokens, alignment, marks and snippets."""
