"""The tenth of a corpus that no recipe trains on."""

import hashlib


def is_held_out(text: str) -> bool:
    """Decided by the text alone, so that it holds whatever the file's order or size."""
    return int.from_bytes(hashlib.sha256(text.strip().encode()).digest()[:8]) % 10 == 0
