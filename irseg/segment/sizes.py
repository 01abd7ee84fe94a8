"""The sizes that bound segmenting, in characters."""

WINDOW = 4096
# Words that end in a window's last characters may change with what follows, so they wait.
MARGIN = 256
# A longer word is cut, as search engines refuse huge terms.
MAX_TOKEN = 2048
# In units. Longer entries of a word list are sayings and addresses rather than words.
MAX_LEXICON_WORD = 16
# Less than the margin, so that a window's end never hides a user's word.
MAX_USER_WORD = 200
