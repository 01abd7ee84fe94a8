"""The protocol's version and the limits that both sides enforce."""

PROTOCOL_VERSION = 1

# A request is held whole in memory, several times over while it is answered.
MAX_REQUEST_BYTES = 16 * 1024 * 1024

# ZeroMQ drops the connection without a word past its own limit. Keeping that limit higher lets a
# modest excess be answered with an error.
MAX_FRAME_BYTES = 2 * MAX_REQUEST_BYTES

# What a request holds besides its text is decoded on the event loop, so it must be little.
MAX_FIELD_BYTES = 64 * 1024

# Routing frames come back with the reply. A REQ socket adds one or two, and each proxy one more.
MAX_ROUTING_FRAMES, MAX_ROUTING_BYTES = 16, 1024

# A reply is held twice while its pieces are joined.
MAX_REPLY_BYTES = 200 * 1024 * 1024

# Each text of a batch costs a few Python objects, however short it is.
MAX_BATCH_TEXTS = 100_000

# In characters. Search engines refuse queries of about a thousand terms anyway.
MAX_QUERY = 1000

MAX_MARK = 256  # characters in `pre` or `post`, which are repeated for every hit
MAX_SNIPPETS = 100
MAX_FIELDS = 16
MAX_HITS = 10_000  # of a search, as in Elasticsearch
MAX_CANDIDATES = 1000  # for one call of `rank`
RANKED_CHARACTERS = 8000  # of each candidate's visible text
MAX_KEYWORDS = 10_000
MAX_LISTED = 10_000  # items in an option that is a list
# Marks are the one part of a result that the text's size does not bound well. This is room for
# over two million of the default kind, with their spans.
MAX_MARK_BYTES = 64 << 20

# Enough to recognise a misspelt name, without sending a peer's megabytes back to it.
MAX_QUOTED_CHARACTERS = 60
