"""The instruction set that the kernels use."""

from collections.abc import Iterator
from contextlib import contextmanager

from wildprint.native.binding import lib

NAMES = ("scalar", "neon", "avx2", "avx512")


def in_use() -> str:
    return NAMES[int(lib.wp_isa_in_use())]


def supported() -> list[str]:
    return [name for number, name in enumerate(NAMES) if lib.wp_isa_supported(number)]


@contextmanager
def forced(name: str) -> Iterator[None]:
    """Run the whole process's kernels in one form, for tests and benchmarks."""
    before = lib.wp_isa_in_use()
    if not lib.wp_isa_force(NAMES.index(name)):
        raise ValueError(f"this processor lacks {name}")
    try:
        yield
    finally:
        lib.wp_isa_force(before)
