"""The keys of stored rows: 16 hexadecimal digits that depend on content alone."""

import hashlib


def content_key(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def key_of(*facts: object) -> str:
    return content_key(repr(facts).encode())
