"""A decoder that crashes on one picture, in every process that a test starts."""

import os

from tests.surveys import photo

_SITE = """
import resource, signal, simplejpeg
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
decode = simplejpeg.decode_jpeg

def decode_or_die(data, *arguments, **options):
    if b"POISON" in data:
        signal.raise_signal(signal.{signal})
    return decode(data, *arguments, **options)

simplejpeg.decode_jpeg = decode_or_die
"""


def with_crashing_decoder(folder, monkeypatch, signal="SIGSEGV"):
    (folder / "site").mkdir()
    (folder / "site" / "sitecustomize.py").write_text(_SITE.format(signal=signal))
    monkeypatch.setenv("PYTHONPATH", str(folder / "site"), prepend=os.pathsep)
    monkeypatch.setenv("OPENBLAS_NUM_THREADS", "1")


def poisoned(folder):
    """Three sound pictures, and poison.jpg among them."""
    for shot, name in enumerate(("a", "b", "z")):
        photo(folder / f"{name}.jpg", 0, 5 + shot)
    photo(folder / "poison.jpg", 1, 5, serial="POISON")
    return folder
