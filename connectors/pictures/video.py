"""AVI, MP4, MOV and ASF clips, through PyAV."""

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from itertools import groupby, islice
from typing import BinaryIO, NamedTuple

import av
import cv2
import numpy as np
from av.container import InputContainer

from wildprint.connectors.pictures.containers import container_of, is_cut_off
from wildprint.connectors.pictures.crops import cut, shrink
from wildprint.connectors.pictures.file_names import with_name
from wildprint.connectors.pictures.picture import RGB, Frame, check_size, reduction
from wildprint.connectors.spellings import parse_time
from wildprint.schemas.errors import UnusableFile
from wildprint.schemas.records import Box, CameraMetadata

MAX_FRAMES = 108_000  # an hour at 30 a second
MAX_FRAME_PIXELS = 8192 * 4320
SAMPLES = 8
_CANDIDATES = 3  # for each sample
_ENOUGH_KEY_SPANS = 6
_SHARPNESS_WIDTH = 480
_EARLIEST_YEAR = 1990  # a container with no time holds its epoch: 1601, 1904 or 1970
_NO_FRAMES = "the video has no readable frames"


class _Packet(NamedTuple):
    shown_at: int
    position: int  # in the file
    is_key: bool


class Video:
    pixels_key: str | None = None

    def __init__(self, data: bytes, path: str, name_pattern: str | None) -> None:
        if is_cut_off(data):
            raise UnusableFile("the video is cut off")
        self._data, self._container = data, str(container_of(data))
        self.metadata = with_name(read_video_tags(io.BytesIO(data), self._container), path, name_pattern)
        self._kept: dict[int, Frame] = {}  # at full size
        self._samples: list[int] = []

    def frames(self, least_side: int, numbers: Sequence[int] | None = None) -> list[Frame]:
        if numbers is None:
            numbers = self._samples = self._samples or self._sample()
        factor = reduction(max(self.metadata.width, self.metadata.height), least_side)
        return [Frame(frame.index, frame.seconds, shrink(frame.rgb, factor)) for frame in self._full_size(numbers)]

    def crop(self, frame_index: int | None, box: Box, side: int) -> RGB:
        return cut(self._full_size([frame_index or 0])[0].rgb, box, side)

    def _full_size(self, numbers: Sequence[int]) -> list[Frame]:
        if wanted := set(numbers) - self._kept.keys():
            with _opened(io.BytesIO(self._data), self._container) as clip:
                for number, frame in _decode_in_order(clip, wanted):
                    self._keep(clip, number, frame)
        if missing := wanted - self._kept.keys():
            raise UnusableFile(f"the video has no frame {min(missing)}")
        return [self._kept[number] for number in numbers]

    def _sample(self) -> list[int]:
        """Keep the sharpest of a few candidates from each eighth of the clip, and return their numbers."""
        with _opened(io.BytesIO(self._data), self._container) as clip:
            packets = _index(clip)
        spans = [list(range(n * len(packets) // SAMPLES, (n + 1) * len(packets) // SAMPLES)) for n in range(SAMPLES)]
        key_spans = [[number for number in span if packets[number].is_key] for span in spans]
        # Key frames decode alone, which saves decoding the whole clip, and are the least compressed.
        keys_suffice = sum(map(bool, key_spans)) >= _ENOUGH_KEY_SPANS
        span_of = {
            span[(2 * step + 1) * len(span) // (2 * _CANDIDATES)]: which
            for which, span in enumerate(key_spans if keys_suffice else spans)
            for step in range(_CANDIDATES if len(span) else 0)
        }
        chosen = []
        with _opened(io.BytesIO(self._data), self._container) as clip:
            candidates = (
                _decode_keys(clip, {packets[number].position: number for number in span_of})
                if keys_suffice
                else _decode_in_order(clip, set(span_of))
            )
            for _, rivals in groupby(candidates, lambda candidate: span_of[candidate[0]]):
                number, frame = max(rivals, key=lambda candidate: _sharpness(candidate[1]))
                self._keep(clip, number, frame)
                chosen.append(number)
        if not chosen:
            raise UnusableFile(_NO_FRAMES)
        return chosen

    def _keep(self, clip: InputContainer, number: int, frame: av.VideoFrame) -> None:
        rate = clip.streams.video[0].average_rate or clip.streams.video[0].guessed_rate
        rgb = np.rot90(frame.to_ndarray(format="rgb24"), _quarter_turns(frame))
        self._kept[number] = Frame(number, float(number / rate) if rate else 0.0, np.ascontiguousarray(rgb, np.uint8))


def read_video_tags(file: BinaryIO, container: str) -> CameraMetadata:
    with _opened(file, container) as clip:
        _, first = next(_decode_in_order(clip, {0}), (0, None))
        if first is None:
            raise UnusableFile(_NO_FRAMES)
        width, height = (first.height, first.width) if _quarter_turns(first) % 2 else (first.width, first.height)
        tags = {**clip.streams.video[0].metadata, **clip.metadata}
    # PyAV gives bytes that are not UTF-8 as lone surrogates, which Parquet cannot hold.
    tags = {
        key.lower().removeprefix("com.apple.quicktime."): value.encode(errors="replace").decode().strip()
        for key, value in tags.items()
    }
    return CameraMetadata(width, height, _time(tags), tags.get("make") or None, tags.get("model") or None)


@contextmanager
def _opened(file: BinaryIO, container: str) -> Iterator[InputContainer]:
    limit = {"max_pixels": str(MAX_FRAME_PIXELS)}
    try:
        with av.open(file, "r", container, options=limit) as clip:
            if not clip.streams.video or clip.streams.video[0].codec_context is None:
                raise UnusableFile("the file has no video in a known codec")
            decoder = clip.streams.video[0].codec_context
            check_size(decoder.width, decoder.height)
            decoder.options = {**limit}
            decoder.thread_count = 1  # files are already decoded side by side
            yield clip
    except (av.FFmpegError, ValueError, OverflowError) as error:
        raise UnusableFile(f"the video is cut off or damaged ({getattr(error, 'strerror', error)})") from None


def _packets(clip: InputContainer) -> Iterator["av.Packet[av.VideoStream]"]:
    return (packet for packet in clip.demux(clip.streams.video[0]) if packet.size)


def _index(clip: InputContainer) -> list[_Packet]:
    """The clip's frames in the order shown, without decoding any."""
    packets = [
        _Packet(packet.pts or packet.dts or 0, position, packet.is_keyframe)
        for position, packet in enumerate(islice(_packets(clip), MAX_FRAMES + 1))
        if not packet.is_discard
    ]
    if len(packets) > MAX_FRAMES:
        raise UnusableFile(f"too long: the limit is {MAX_FRAMES:,} frames")
    return sorted(packets)


def _decode(clip: InputContainer, packet: "av.Packet[av.VideoStream] | None") -> list[av.VideoFrame]:
    """None drains the decoder. One bad frame does not spoil a clip."""
    try:
        return clip.streams.video[0].decode(packet)
    except av.InvalidDataError:
        return []


def _decode_in_order(clip: InputContainer, numbers: set[int]) -> Iterator[tuple[int, av.VideoFrame]]:
    def every_frame() -> Iterator[av.VideoFrame]:
        for packet in _packets(clip):
            yield from _decode(clip, packet)
        yield from _decode(clip, None)

    needed = islice(every_frame(), min(max(numbers, default=-1) + 1, MAX_FRAMES))
    return ((number, frame) for number, frame in enumerate(needed) if number in numbers)


def _decode_keys(clip: InputContainer, number_at: dict[int, int]) -> Iterator[tuple[int, av.VideoFrame]]:
    for position, packet in enumerate(_packets(clip)):
        if position in number_at:
            frames = _decode(clip, packet) + _decode(clip, None)
            clip.streams.video[0].codec_context.flush_buffers()
            if frames:
                yield number_at[position], frames[0]


def _sharpness(frame: av.VideoFrame) -> float:
    grey = np.asarray(frame.to_ndarray(format="gray"), np.uint8)
    small = shrink(grey, reduction(frame.width, _SHARPNESS_WIDTH))
    return float(cv2.norm(cv2.Laplacian(small, cv2.CV_16S), cv2.NORM_L2SQR))


def _quarter_turns(frame: av.VideoFrame) -> int:
    """Anticlockwise."""
    return round(frame.rotation / 90) % 4


def _time(tags: dict[str, str]) -> datetime | None:
    # FFmpeg marks `creation_time` as UTC, as the formats ask, but trail cameras know no zone and write their clock.
    for written in (tags.get("creationdate"), tags.get("creation_time", "").removesuffix("Z"), tags.get("date")):
        with suppress(ValueError):
            time = parse_time(written or "", lambda: None)
            if isinstance(time, datetime) and time.year >= _EARLIEST_YEAR:
                return time
    return None
