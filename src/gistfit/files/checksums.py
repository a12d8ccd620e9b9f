"""Short checksums, which tell contents apart. They are no defence against a forger."""

import zlib
from collections.abc import Iterable


def checksum(content: bytes | Iterable[bytes]) -> str:
    """Return the CRC-32 of the content, whole or in blocks, as eight hex digits."""
    crc = 0
    for block in [content] if isinstance(content, bytes) else content:
        crc = zlib.crc32(block, crc)
    return f"{crc:08x}"
