"""The msgpack codec."""
