"""What both sides accept as a CURVE key."""

from zmq.utils.z85 import Z85CHARS

KEY_CHARACTERS = 40  # 32 bytes in Z85


def are_keys(public: bytes, secret: bytes | None) -> bool:
    """Whether a certificate's public key, and its secret key if it has one, are well formed."""
    keys = [public] if secret is None else [public, secret]
    return all(len(key) == KEY_CHARACTERS and set(key) <= set(Z85CHARS) for key in keys)
