"""The drawings and sounds, as the files that a site would serve."""

import io
import wave
from importlib.resources import files
from pathlib import Path

import av
import numpy as np
import resvg_py
from PIL import Image

from mediakin_services.demo.drawings import drawing
from mediakin_services.demo.shapes import HEIGHT, WIDTH
from mediakin_services.demo.sounds import RATE, sound

VIDEO_SECONDS = 2
FRAMES_PER_SECOND = 8
VIDEO_ZOOM = 0.75


def rendered(svg: str, zoom: float = 1) -> Image.Image:
    png = resvg_py.svg_to_bytes(svg_string=svg, zoom=zoom, skip_system_fonts=True)
    return Image.open(io.BytesIO(png)).convert("RGB")


def write_picture(path: Path, topic: str, seed: str) -> None:
    rendered(drawing(topic, seed)).save(path, quality=92)


def write_sound(path: Path, topic: str, seed: str) -> None:
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, RATE, 0, "NONE", ""))
        file.writeframes((sound(topic, seed) * 2**15).astype("int16").tobytes())


def write_speech(path: Path, topic: str) -> None:
    path.write_bytes((files("mediakin_services.demo") / "speech" / f"{topic}.opus").read_bytes())


def write_video(path: Path, topic: str, seed: str) -> None:
    with av.open(str(path), "w") as output:
        stream = output.add_stream("libx264", FRAMES_PER_SECOND, {"preset": "ultrafast"})
        stream.width, stream.height = round(WIDTH * VIDEO_ZOOM), round(HEIGHT * VIDEO_ZOOM)
        stream.pix_fmt, stream.thread_count = "yuv420p", 1
        for frame in range(VIDEO_SECONDS * FRAMES_PER_SECOND):
            picture = rendered(drawing(topic, seed, frame / FRAMES_PER_SECOND), VIDEO_ZOOM)
            output.mux(stream.encode(av.VideoFrame.from_ndarray(np.asarray(picture))))
        output.mux(stream.encode(None))
