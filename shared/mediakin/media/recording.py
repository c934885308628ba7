"""An open sound or video file: its streams, its length, and decoding from any moment."""

import errno
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import dropwhile
from typing import Any, BinaryIO, TypeVar

import av
from av.container import InputContainer
from av.stream import Discard, Disposition, Stream

from mediakin.errors import BadItemError
from mediakin.media.formats import RECORDING_SIGNATURES, identify

MAX_FRAME_PIXELS = 40_000_000  # 8K has 33 million
MAX_DAMAGED_PACKETS = 200  # in a row, before the rest of a stream is given up
TAGS = ("genre", "artist", "album", "title")
TAG_LENGTH = 200
_DECODER_OPTIONS = {"max_pixels": str(MAX_FRAME_PIXELS), "threads": "1"}
_SOUND_LEAD_SECONDS = 1.0  # a decoder needs some packets to settle
_PAST_ANY_END = 365 * 24 * 3600.0

AnyStream = TypeVar("AnyStream", bound=Stream)


class Recording:
    """Times are seconds from the start of playback, as a player shows them."""

    def __init__(self, container: InputContainer) -> None:
        self._container = container
        self._origin = (container.start_time or 0) / av.time_base
        self._at_start = True
        self.size = container.size or 0
        streams = container.streams
        pictures = [s for s in streams.video if s.disposition & Disposition.attached_pic]
        self.cover = pictures[0] if pictures else None
        self.video = _played([s for s in streams.video if s not in pictures])
        self.sound = _played(streams.audio)
        self.subtitles = _played(streams.subtitles)
        for stream in (self.video, self.sound):
            if stream is not None:
                stream.codec_context.options = dict(_DECODER_OPTIONS)
                stream.codec_context.thread_count = 1

    def all_tags(self) -> dict[str, str]:
        """By their names in lower case. Ogg keeps them on the stream."""
        given = (self.sound.metadata if self.sound else {}) | self._container.metadata
        return {key.lower(): " ".join(text[:TAG_LENGTH].split()) for key, text in given.items()}

    def tags(self) -> tuple[tuple[str, str], ...]:
        """Those of TAGS that the file has."""
        found = self.all_tags()
        return tuple((name, found[name]) for name in TAGS if found.get(name))

    def seconds(self, stream: Stream) -> float:
        """The moment at which a stream ends."""
        if stream.duration and stream.time_base:
            return self._time((stream.start_time or 0) + stream.duration, stream)
        if self._container.duration:
            return self._container.duration / av.time_base
        # Browsers and live recorders write no length, so look at the last packets.
        ends = (
            self._time(packet.pts + (packet.duration or 0), stream)
            for packet in self._demux(_PAST_ANY_END, stream)
            if packet.pts is not None
        )
        return max(ends, default=0.0)

    def packets(self, stream: Stream, start: float = 0.0) -> "Iterator[av.Packet[Any]]":
        """Packets from shortly before `start`, up to the end or to where it is cut."""
        packets = self._demux(start, stream)
        if start > 0 and stream is self.video:  # a broadcast stream has no index of key frames
            return dropwhile(lambda packet: not packet.is_keyframe, packets)
        if start > 0 and stream is self.sound:  # the seek went by the video's key frames
            early = start - _SOUND_LEAD_SECONDS
            return dropwhile(lambda p: self._time(p.pts or 0, stream) < early, packets)
        return packets

    def sparse_packets(
        self, stream: Stream, start: float, end: float
    ) -> "Iterator[av.Packet[Any]]":
        """A stream's packets up to `end`, without reading on to wherever its next one lies."""
        for packet in self._demux(start, stream, self.video or self.sound or stream):
            if packet.pts is not None and self._time(packet.pts, packet.stream) > end:
                return
            if packet.stream is stream:
                yield packet

    def landing(self, stream: Stream, start: float) -> float | None:
        """The time of the first packet that a seek to `start` gives."""
        packet = next(self.packets(stream, start), None)
        return None if packet is None or packet.pts is None else self._time(packet.pts, stream)

    def frames(
        self, stream: Stream, start: float, decoder: Any = None
    ) -> Iterator[tuple[float, Any]]:
        """Timed frames from shortly before `start`. Like a player, skips damage."""
        decoder = decoder or stream.codec_context
        decoder.flush_buffers()
        time, damaged = start, 0
        for packet in self.packets(stream, start):
            try:
                frames = decoder.decode(packet)
            except av.FFmpegError:
                if (damaged := damaged + 1) > MAX_DAMAGED_PACKETS:
                    return
                continue
            for frame in frames:
                damaged = 0
                if frame.pts is not None:
                    time = self._time(frame.pts, stream)
                yield time, frame

    def _time(self, timestamp: int, stream: Stream) -> float:
        return float(timestamp * (stream.time_base or 0)) - self._origin

    def _demux(self, start: float, *streams: Stream) -> "Iterator[av.Packet[Any]]":
        if start > 0 or not self._at_start:
            # Only MP4 indexes every stream. Elsewhere, a seek in another would read the whole file.
            indexed = self._container.format.name.startswith("mov")
            self._seek(streams[-1] if indexed else self.video or streams[-1], start)
        self._at_start = False
        self._read_only(*streams)
        with suppress(av.FFmpegError):
            yield from self._container.demux(*streams)

    def _seek(self, stream: Stream, start: float) -> None:
        self._read_only(stream)
        # A stream's first packets can be stamped earlier than the start of playback.
        timestamp = round((self._origin + (start or -1)) / (stream.time_base or 1))
        try:
            self._container.seek(timestamp, stream=stream)
        except av.FFmpegError:  # no key frame lies before that moment, so take the next one
            with suppress(av.FFmpegError):
                self._container.seek(timestamp, stream=stream, backward=False)

    def _read_only(self, *streams: Stream) -> None:
        for stream in self._container.streams:
            stream.discard = Discard.default if stream in streams else Discard.all


class _Input:
    """Demuxers try seeks that lead outside the file, and expect an error code for them."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._size = file.seek(0, os.SEEK_END)
        file.seek(0)
        self.read, self.tell = file.read, file.tell

    def seek(self, offset: int, whence: int) -> int:
        target = offset + (0, self.tell(), self._size)[whence]
        return self._file.seek(target) if 0 <= target <= self._size else -errno.EINVAL


@contextmanager
def open_recording(file: BinaryIO) -> Iterator[Recording]:
    """Open a file for the length of a block, in which FFmpeg's errors become BadItemError."""
    demuxer = identify(file)
    if demuxer not in RECORDING_SIGNATURES:
        raise BadItemError("not a sound or video file of a known format")
    try:
        with av.open(
            _Input(file),
            "r",
            format=demuxer,
            options=_DECODER_OPTIONS,
            # No protocol is allowed, so nothing that the file refers to can be opened. Without
            # fastseek, a seek in an MP3 reads everything before its target.
            container_options={"protocol_whitelist": "none", "fflags": "+genpts+fastseek"},
            metadata_errors="replace",
        ) as container:
            yield Recording(container)
    except av.FFmpegError as error:
        raise BadItemError(f"damaged or unsupported recording: {error.strerror}") from error


def spread(seconds: float, length: float, count: int) -> list[float]:
    """Starts of `count` stretches of that length, each in the middle of its share of the time."""
    share = seconds / count
    return [max(0.0, (index + 0.5) * share - length / 2) for index in range(count)]


def _played(streams: Sequence[AnyStream]) -> AnyStream | None:
    """The stream that a player would choose: the default one, or else the first."""
    decodable = [stream for stream in streams if stream.codec_context is not None]
    return max(decodable, key=lambda s: bool(s.disposition & Disposition.default), default=None)
