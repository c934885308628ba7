"""Builders of small pictures, sounds and videos. Those that make a file return its bytes."""

import io
from fractions import Fraction
from itertools import chain

import av
import numpy as np
from av.stream import Disposition
from hypothesis import strategies as st
from PIL import Image, ImageDraw

RATE = 16_000
CORNER_COLOURS = ((220, 30, 30), (30, 200, 30), (30, 30, 220), (230, 230, 30))


def quadrants(width=320, height=240):
    """Red and green above blue and yellow: any turn or flip shows."""
    corners = np.array(CORNER_COLOURS, np.uint8).reshape(2, 2, 3)
    return Image.fromarray(corners).resize((width, height), Image.Resampling.NEAREST)


def shows_quadrants(picture, tolerance=20):
    width, height = picture.size
    seen = [picture.getpixel((width * x // 4, height * y // 4)) for y in (1, 3) for x in (1, 3)]
    return np.abs(np.subtract(seen, CORNER_COLOURS)).max() <= tolerance


def scene(seed=0, size=(160, 120)):
    """Random coloured shapes. Each seed gives a different picture."""
    random = np.random.default_rng(seed)
    picture = Image.new("RGB", size, tuple(random.integers(0, 256, 3).tolist()))
    pen = ImageDraw.Draw(picture)
    for index in range(24):
        corner = random.uniform(-0.1, 0.9, 2) * size
        box = [*corner, *(corner + random.uniform(0.08, 0.3, 2) * size)]
        draw = pen.ellipse if index % 2 else pen.rectangle
        draw(box, fill=tuple(random.integers(0, 256, 3).tolist()))
    return picture


def image_bytes(picture=None, format="PNG", **options):
    file = io.BytesIO()
    (quadrants() if picture is None else picture).save(file, format, **options)
    return file.getvalue()


def tone(hertz=440.0, seconds=1.0, rate=RATE, level=0.5):
    times = np.arange(round(seconds * rate)) / rate
    return (level * np.sin(2 * np.pi * hertz * times)).astype(np.float32)


def noise(seed=0, seconds=1.0, rate=RATE, level=0.2):
    return np.random.default_rng(seed).normal(0, level, round(seconds * rate)).astype(np.float32)


def knocks(seed):
    return noise(seed) * np.exp(-(np.arange(RATE) % (3000 + 200 * seed)) / 150)


def pitch(samples, rate=RATE):
    """The strongest frequency, in hertz."""
    return np.abs(np.fft.rfft(samples)).argmax() * rate / len(samples)


def sound_bytes(
    samples=None, format="wav", codec=None, rate=RATE, layout="mono", cover=None, tags=()
):
    """`samples` is (n,) or (channels, n); `cover` is a picture to attach."""
    file = io.BytesIO()
    with av.open(file, "w", format=format) as output:
        output.metadata.update(tags)
        stream = output.add_stream(codec or output.default_audio_codec, rate, layout=layout)
        stream.bit_rate = 32_000
        if cover is not None:
            art = output.add_stream("png", width=cover.width, height=cover.height, pix_fmt="rgb24")
            art.disposition = Disposition.attached_pic
            output.mux(art.encode(av.VideoFrame.from_image(cover)) + art.encode(None))
        output.mux(_sound_packets(stream, tone(rate=rate) if samples is None else samples, rate))
    return file.getvalue()


def video_bytes(
    pictures=None,
    format="mp4",
    codec="libx264",
    *,
    fps=10,
    sound=None,
    subtitles=(),
    rotation=0,
    pixel_aspect=None,
    pix_fmt="yuv420p",
    key_frame_every=20,
    muxer_options=None,
    encoder_options=None,
):
    """`sound` is mono samples at RATE; `subtitles` are lines, one a second (Matroska only)."""
    pictures = iter([quadrants(160, 120)] * fps if pictures is None else pictures)
    first = next(pictures)
    file = io.BytesIO()
    with av.open(file, "w", format=format, container_options=muxer_options) as output:
        options = _FAST_ENCODING.get(codec, {}) | (encoder_options or {})
        stream = output.add_stream(codec, fps, options)
        stream.width, stream.height = first.size
        stream.pix_fmt, stream.gop_size, stream.thread_count = pix_fmt, key_frame_every, 1
        if rotation:
            stream.set_display_rotation(rotation)
        if pix_fmt == "yuva420p":
            stream.metadata["alpha_mode"] = "1"
        if pixel_aspect:
            stream.codec_context.sample_aspect_ratio = pixel_aspect
        packets = _subtitle_packets(output, subtitles) if subtitles else []
        if sound is not None:
            track = output.add_stream("libopus" if format == "webm" else "aac", RATE, layout="mono")
            packets += _sound_packets(track, sound, RATE)
        for index, picture in enumerate(chain([first], pictures)):
            frame = av.VideoFrame.from_ndarray(np.asarray(picture.convert("RGBA")), "rgba")
            frame.pts, frame.time_base = index, 1 / Fraction(fps)
            packets += stream.encode(frame)
        packets += stream.encode(None)
        output.mux(sorted(packets, key=lambda packet: packet.dts * packet.time_base))
    return file.getvalue()


def moving_ball(path, frames=20, background=None, radius=12):
    """Pictures of a ball on a scene. `path` maps time (0 to 1) to a place (x, y), each 0 to 1."""
    background = scene() if background is None else background
    for index in range(frames):
        picture = background.copy()
        centre = np.multiply(path(index / frames), picture.size).tolist()
        ImageDraw.Draw(picture).circle(centre, radius, fill="white", outline="black", width=3)
        yield picture


def action_clip(action, seed, background=None):
    """A ball that goes right, left, down, up, round or nowhere, with a random place and speed."""
    rng = np.random.default_rng(seed)
    start, reach = rng.uniform(0.3, 0.7, 2), rng.uniform(0.35, 0.6)

    def path(time):
        along, angle = reach * (time - 0.5), 2 * np.pi * (time + reach)
        round_about = reach / 2 * np.array([np.cos(angle), np.sin(angle)])
        return (
            start + [(along, 0), (-along, 0), (0, along), (0, -along), round_about, (0, 0)][action]
        )

    return video_bytes(moving_ball(path, 20, background, int(rng.integers(9, 16))))


@st.composite
def damaged(draw, files):
    """One of the files with a few bytes overwritten, and perhaps cut short."""
    data = bytearray(files[draw(st.integers(0, len(files) - 1))])
    places = st.integers(0, len(data) - 1)
    for place, byte in draw(st.lists(st.tuples(places, st.integers(0, 255)), max_size=8)):
        data[place] = byte
    return bytes(data[: draw(st.none() | places)])


class CountingFile(io.BytesIO):
    bytes_read = 0

    def read(self, size=-1):
        data = super().read(size)
        self.bytes_read += len(data)
        return data


_FAST_ENCODING = {
    "libx264": {"preset": "veryfast"},
    "libvpx": {"deadline": "realtime", "auto-alt-ref": "0"},
    "libvpx-vp9": {"deadline": "realtime", "cpu-used": "8"},
}


def _sound_packets(stream, samples, rate):
    planes = np.atleast_2d(samples).astype(np.float32)
    frame = av.AudioFrame.from_ndarray(planes, "fltp", stream.layout.name)
    frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
    return stream.encode(frame) + stream.encode(None)


def _subtitle_packets(output, lines):
    cues = "".join(
        f"{n + 1}\n0:{n // 60}:{n % 60},000 --> 0:{n // 60}:{n % 60},900\n{line}\n\n"
        for n, line in enumerate(lines)
    )
    with av.open(io.BytesIO(cues.encode()), format="srt") as source:
        stream = output.add_stream_from_template(source.streams[0])
        packets = [packet for packet in source.demux() if packet.size]
        for packet in packets:
            packet.stream = stream
    return packets
