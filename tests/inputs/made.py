"""Small pictures and clips for the tests."""

import io

import av
import cv2
import numpy as np
from PIL import Image
from PIL.ExifTags import IFD


def scene(width=320, height=240):
    """Smooth, and different everywhere."""
    knots = np.random.default_rng(0).integers(0, 256, (6, 8, 3), np.uint8)
    return cv2.resize(knots, (width, height), interpolation=cv2.INTER_CUBIC)


def photo(pixels=None, format="JPEG", main=None, detail=None, **options):
    """A file's bytes, with these tags in EXIF's main and detail directories."""
    exif = Image.Exif()
    exif.update(main or {})
    if detail:
        exif[IFD.Exif] = detail
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(scene() if pixels is None else pixels)
    file = io.BytesIO()
    image.save(file, format, **options, **({"exif": exif.tobytes()} if main or detail else {}))
    return file.getvalue()


def clip(path, frames, codec="mpeg4", key_every=12, tags=None, rotation=0, options=None):
    with av.open(str(path), "w", options=options) as file:
        file.metadata.update(tags or {})
        stream = file.add_stream(codec, 10, options={"g": str(key_every)})
        encoder = stream.codec_context
        encoder.height, encoder.width = frames[0].shape[:2]
        encoder.bit_rate, encoder.pix_fmt = 2_000_000, "yuvj420p" if codec == "mjpeg" else "yuv420p"
        if rotation:
            stream.set_display_rotation(rotation)
        for frame in frames:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(frame, format="rgb24")))
        file.mux(stream.encode())
    return path.read_bytes()
