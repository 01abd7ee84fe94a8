"""From a text to its index terms."""
