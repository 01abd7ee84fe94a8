"""Corpora: blocks of many texts, each turned into output with no Python call for a text."""
