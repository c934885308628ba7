"""The ways in which a copy comes to differ from its original. Each gives a text or a file."""

import io
import random
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
from PIL import Image, ImageEnhance

from mediakin.media.images import read_image


def _picture(change: Callable, quality: int, path: Path) -> tuple[str, bytes]:
    with path.open("rb") as file:
        picture = change(read_image(file, 4096))
    jpeg = io.BytesIO()
    picture.save(jpeg, "JPEG", quality=quality)
    return "jpg", jpeg.getvalue()


def _halved(picture: Image.Image) -> Image.Image:
    return picture.resize([max(1, side // 2) for side in picture.size], Image.Resampling.LANCZOS)


def _brightened(picture: Image.Image) -> Image.Image:
    return ImageEnhance.Brightness(picture).enhance(1.2)


def _cropped(box: tuple[float, ...], picture: Image.Image) -> Image.Image:
    return picture.crop([round(at * side) for at, side in zip(box, picture.size * 2, strict=True)])


def _recording(
    suffix: str, sound: tuple[str, int, int], video: tuple[str, float, dict] | None, path: Path
) -> tuple[str, bytes]:
    """`sound` is a codec, a sampling rate and a bit rate; `video` a codec, a scale and options."""
    file = io.BytesIO()
    container = "ipod" if suffix == "m4a" else suffix
    with av.open(str(path)) as source, av.open(file, "w", format=container) as output:
        streams = {}
        if video:
            (codec, scale, options), frames = video, source.streams.video[0]
            stream = streams[frames] = output.add_stream(codec, frames.average_rate, options)
            stream.width = round(frames.width * scale / 2) * 2
            stream.height = round(frames.height * scale / 2) * 2
            stream.thread_count = 1
        for track in source.streams.audio[:1]:
            codec, rate, bits = sound
            streams[track] = output.add_stream(codec, rate, layout="mono", bit_rate=bits)
        for packet in source.demux(*streams):
            for frame in packet.decode():
                if packet.stream.type == "video":
                    frame.pict_type = 0  # so that the encoder places key frames of its own
                output.mux(streams[packet.stream].encode(frame))
        for stream in streams.values():
            output.mux(stream.encode(None))
    return suffix, file.getvalue()


def _words(change: Callable[[list[str], int, random.Random], None], text: str) -> str:
    """Changes one word in twenty, and at least one. Without spaces, two characters are a word."""
    rng, words, space = random.Random(text), text.split(" "), " "
    if len(text) > 20 * len(words):
        words, space = [text[at : at + 2] for at in range(0, len(text), 2)], ""
    filled = [at for at, word in enumerate(words) if word.strip()]
    for at in rng.sample(filled, max(1, len(filled) // 20)):
        change(words, at, rng)
    return space.join(words)


def _mistype(words: list[str], at: int, rng: random.Random) -> None:
    place = rng.randrange(len(words[at]))
    words[at] = words[at][:place] + rng.choice("aeinrst") + words[at][place + 1 :]


def _drop(words: list[str], at: int, _: random.Random) -> None:
    words[at] = ""


def _replace(words: list[str], at: int, rng: random.Random) -> None:
    words[at] = rng.choice(["really", "new", "the", "other", "good", "also", "some", "latest"])


def _appended(text: str) -> str:
    """Up to a tenth more."""
    return text + " (Updated on Monday. Read the whole story on our site.)"[: len(text) // 10]


_AAC = ("aac", 44100, 64_000)
ALTERATIONS: dict[str, dict[str, Callable]] = {
    "image": {
        "half size": partial(_picture, _halved, 85),
        "JPEG quality 40": partial(_picture, Image.Image.copy, 40),
        "20% brighter": partial(_picture, _brightened, 85),
        "5% off each side": partial(_picture, partial(_cropped, (0.05, 0.05, 0.95, 0.95)), 85),
        "5% off two sides": partial(_picture, partial(_cropped, (0.05, 0.05, 1, 1)), 85),
    },
    "text": {
        "typing errors": partial(_words, _mistype),
        "words dropped": partial(_words, _drop),
        "words replaced": partial(_words, _replace),
        "words appended": _appended,
        "case and spacing": lambda text: " ".join(text.upper().replace(",", "").split()),
    },
    "audio": {
        "MP3, 64 kbit/s": partial(_recording, "mp3", ("libmp3lame", 44100, 64_000), None),
        "MP3, 32 kbit/s": partial(_recording, "mp3", ("libmp3lame", 22050, 32_000), None),
        "AAC, 64 kbit/s": partial(_recording, "m4a", _AAC, None),
        "Opus, 24 kbit/s": partial(_recording, "ogg", ("libopus", 48000, 24_000), None),
    },
    "video": {
        "H.264, CRF 30": partial(
            _recording, "mp4", _AAC, ("libx264", 1, {"crf": "30", "preset": "veryfast"})
        ),
        "H.264, half size": partial(
            _recording, "mp4", _AAC, ("libx264", 0.5, {"preset": "veryfast", "g": "12"})
        ),
        "VP9": partial(
            _recording,
            "webm",
            ("libopus", 48000, 32_000),
            ("libvpx-vp9", 1, {"crf": "40", "b": "0", "deadline": "realtime", "cpu-used": "8"}),
        ),
    },
}
