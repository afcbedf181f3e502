"""Describes the C library to cffi: every header in native/include is bound, every file in native/kernels compiled."""

from pathlib import Path

from cffi import FFI

HEADERS = sorted(Path("native/include").glob("*.h"))

builder = FFI()
for header in HEADERS:
    builder.cdef("\n".join(line for line in header.read_text().splitlines() if not line.startswith("#")))
builder.set_source(
    "wildprint.native._kernels",
    "\n".join(f'#include "{header.name}"' for header in HEADERS),
    sources=sorted(str(path) for path in Path("native/kernels").rglob("*.c")),
    depends=sorted(str(path) for path in Path("native").rglob("*.h")),
    include_dirs=["native/include"],
    # No fused multiply-add unless a kernel asks for it, so that the forms of a kernel round alike.
    extra_compile_args=[
        "-std=gnu11",
        "-O3",
        "-g0",
        "-ffp-contract=off",
        "-fno-math-errno",
        "-fno-trapping-math",
        "-fno-wrapv",
    ],
    libraries=["m"],
    py_limited_api=True,
)
