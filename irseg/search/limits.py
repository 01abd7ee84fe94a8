"""The sizes that bound a query."""

# In characters. Search engines refuse queries of about a thousand terms anyway.
MAX_QUERY = 1000
# For each query word. Further covering words are rare ones, which cost a look-up and seldom match.
MAX_COVERING = 32
# For a whole query, so that a thesaurus cannot blow it up.
MAX_SYNONYMS = 256
