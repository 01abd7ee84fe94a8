"""The double-array trie and the word lists that fill it."""
