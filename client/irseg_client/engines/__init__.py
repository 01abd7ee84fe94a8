"""Documents and queries for search engines; see docs/engines.md.

`all_words`, `most_words`, `any_word` and `exact_phrase` say what to find. The modules `fts5` and
`tantivy` put that, and the documents, in their engine's form.
"""

from irseg_client.engines.searches import Search, all_words, any_word, exact_phrase, most_words

__all__ = ["Search", "all_words", "any_word", "exact_phrase", "most_words"]
