"""Finding the words and phrases that say what one text is about."""
