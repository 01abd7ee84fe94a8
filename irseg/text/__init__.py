"""Reading text: character classes, folding, units and offsets."""
