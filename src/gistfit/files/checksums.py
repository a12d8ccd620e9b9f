"""Short checksums, which tell contents apart. They are no defence against a forger."""

import zlib


def checksum(content: bytes) -> str:
    """Return the content's CRC-32, as eight hex digits."""
    return f"{zlib.crc32(content):08x}"
