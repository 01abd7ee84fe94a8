"""The HTTP transport and its JSON codec. Only `server` and `connections` import aiohttp."""
