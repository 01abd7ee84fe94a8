"""Word lists and synonyms, as users write them."""
