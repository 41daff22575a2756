"""The two checksums. Both start from all ones, end uninverted, and take bits in wire order."""

import binascii
import zlib

POLYNOMIAL_16 = 0x1021
POLYNOMIAL_32 = 0x04C11DB7

# The standard library has each polynomial in the other bit order.
_MIRROR = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))


def mirror(data: bytes) -> bytes:
    """Each byte with its bits in reverse."""
    return data.translate(_MIRROR)


def crc16(data: bytes) -> bytes:
    """CRC-16/MCRF4XX, low byte first: a UART sends the lowest bit first."""
    return mirror(binascii.crc_hqx(mirror(data), 0xFFFF).to_bytes(2, "big"))


def crc32(data: bytes) -> bytes:
    """CRC-32/MPEG-2, high byte first: a flash sends the highest bit first."""
    return mirror((zlib.crc32(mirror(data)) ^ 0xFFFFFFFF).to_bytes(4, "little"))
