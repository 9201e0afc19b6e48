"""Sets of small whole numbers, held as the bits of an int."""

from collections.abc import Collection
from itertools import compress, count
from typing import NamedTuple

EVERYTHING = -1


class SpanExtent(NamedTuple):
    """Where some rows of `[from, to]` lie. Most are one token long, so each end of those tells the other."""

    starts: int
    ends: int
    long_starts: int = 0
    """Of the rows that may have any other length."""
    long_ends: int = 0


def bitset(members: Collection[int]) -> int:
    if len(members) < 32:
        bits = 0
        for member in members:
            bits |= 1 << member
        return bits
    # Each `|` copies the whole int, which would be quadratic.
    digits = bytearray(b"0") * (max(members) + 1)
    for member in members:
        digits[member] = 49
    return int(digits[::-1], 2)


def span_bitsets(spans: Collection[tuple[int, ...]]) -> tuple[int, int]:
    """Their starts, and their ends."""
    if len(spans) >= 32:
        return bitset([start for start, _ in spans]), bitset([end for _, end in spans])
    starts = ends = 0
    for start, end in spans:
        starts |= 1 << start
        ends |= 1 << end
    return starts, ends


def members(bits: int) -> list[int]:
    """In increasing order. `bits` must be finite."""
    if not bits & bits - 1:
        return [bits.bit_length() - 1] if bits else []
    digits = bin(bits)
    if len(digits) < 10 * bits.bit_count():
        return list(compress(count(), digits[:1:-1].replace("0", "\0").encode()))
    last = len(digits) - 1
    found = []
    at = digits.rfind("1")
    while at > 0:
        found.append(last - at)
        at = digits.rfind("1", 0, at)
    return found
