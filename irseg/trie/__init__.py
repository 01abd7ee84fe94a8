"""The double-array trie, and its builder."""
