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


def crc16_of_bits(bits: int, count: int) -> int:
    """CRC-16/MCRF4XX of the `count` lowest `bits`, 16 or more. A UART sends the lowest first."""
    # Starting from all ones equals starting from zero with the first 16 bits inverted. A register
    # of zero stays so while zeros enter, so those can fill up the first byte.
    filling = -count % 8
    data = ((bits ^ 0xFFFF) << filling).to_bytes((count + filling) // 8, "little")
    return int.from_bytes(mirror(binascii.crc_hqx(mirror(data), 0).to_bytes(2, "big")), "little")


def crc16(data: bytes) -> bytes:
    """The same for two bytes or more, low byte first."""
    return crc16_of_bits(int.from_bytes(data, "little"), 8 * len(data)).to_bytes(2, "little")


def crc32(data: bytes) -> bytes:
    """CRC-32/MPEG-2, high byte first: a flash sends the highest bit first."""
    return mirror((zlib.crc32(mirror(data)) ^ 0xFFFFFFFF).to_bytes(4, "little"))
