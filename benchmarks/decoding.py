"""What large photos and long recordings cost, and sound and video beside `transformers`."""

import io
import json
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image

from benchmarks.corpora import argument_parser
from benchmarks.measure import measure
from benchmarks.speed import MEDIAKIN
from mediakin.encoders import catalogue
from tests.support.camera import camera_jpeg
from tests.support.media import noise, video_bytes

PHOTO_SIZE = (4000, 3000)
TILES = 4
GRAIN = 3.0  # sensor noise, in grey levels: it brings a photo to a camera's 3 MB or so
SEGMENT_SECONDS = 10
VIDEO_SECONDS = 2 * 3600
PEER_ITEMS = 20


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--corpus", default="corel1k", help="whose pictures make the inputs")
    parser.add_argument("--photos", type=int, default=200)
    arguments = parser.parse_args()
    pictures = sorted((arguments.corpora / arguments.corpus / "media").iterdir())
    with tempfile.TemporaryDirectory() as scratch:
        compare_photos(make_photos(pictures, arguments.photos, Path(scratch)))
    with tempfile.TemporaryDirectory() as scratch:
        time_long_video(make_long_video(pictures, Path(scratch, "video")))
    if arguments.peer_python:
        compare_with_transformers(arguments.corpora, arguments.peer_python)


def run(folder: Path) -> list[object]:
    return [MEDIAKIN, "run", folder, "--out", f"{folder}-result", "--no-cache", "--preset", "fast"]


def seconds_each(encoder_name: str, files: list[Path]) -> float:
    """Processor time to decode and encode a file, with no start-up to dilute it."""
    encoder = catalogue.load(encoder_name)
    started = time.process_time()
    for path in files:
        with path.open("rb") as file:
            encoder.encode(file)
    return (time.process_time() - started) / len(files)


def compare_photos(folders: dict[str, Path]) -> None:
    print("| Photos | MB each | Seconds | Ratio | Encoding, ms each | Ratio |\n" + "|---" * 6 + "|")
    measure(run(next(iter(folders.values()))))  # so that the model is at hand
    small = None
    for name, folder in folders.items():
        files = sorted(folder.iterdir())
        megabytes = np.mean([path.stat().st_size for path in files]) / 1e6
        whole, each = measure(run(folder)).seconds, seconds_each("dinov2", files[:50])
        small = small or (whole, each)
        print(
            f"| {name} | {megabytes:.2f} | {whole:.1f} | {whole / small[0]:.2f} "
            f"| {each * 1000:.0f} | {each / small[1]:.2f} |"
        )


def time_long_video(video: Path) -> None:
    measure(run(video.parent))
    usage = measure(run(video.parent))
    print(
        f"\nA two-hour 720p video with sound ({video.stat().st_size / 1e6:.0f} MB): "
        f"{usage.seconds:.1f} s, {usage.peak_megabytes:.0f} MB at the peak"
    )


def compare_with_transformers(corpora: Path, peer_python: Path) -> None:
    print("\n| Processor ms a file | mediakin | transformers | Ratio |\n" + "|---" * 4 + "|")
    for corpus, name in [("esc10", "whisper"), ("video-genres", "dinov2-video")]:
        files = sorted((corpora / corpus / "media").iterdir())[:PEER_ITEMS]
        info = catalogue.describe(name)
        script = Path(__file__).parent / "peers" / "recordings.py"
        peer = json.loads(measure([peer_python, script, info.medium, info.model, *files]).output)
        own = seconds_each(name, files)
        print(f"| {corpus} | {own * 1000:.0f} | {peer * 1000:.0f} | {peer / own:.1f} |")


def mosaic(pictures: list[Path], size: tuple[int, int], random: np.random.Generator) -> Image.Image:
    """Several pictures side by side: one alone, enlarged so far, would be a blur."""
    width, height = size[0] // TILES, size[1] // TILES
    whole = Image.new("RGB", size)
    for index, choice in enumerate(random.choice(len(pictures), TILES**2)):
        with Image.open(pictures[choice]) as picture:
            tile = picture.convert("RGB").resize((width, height))
        whole.paste(tile, (index % TILES * width, index // TILES * height))
    return whole


def make_photos(pictures: list[Path], count: int, scratch: Path) -> dict[str, Path]:
    names = ["320 px", "12 megapixels", "12 megapixels with a 512 px preview"]
    folders = {name: scratch / str(index) for index, name in enumerate(names)}
    for folder in folders.values():
        folder.mkdir()
    random = np.random.default_rng(0)
    grain = random.normal(0, GRAIN, (*PHOTO_SIZE[::-1], 1)).round().astype(np.int16)
    for index in range(count):
        pixels = np.asarray(mosaic(pictures, PHOTO_SIZE, random)) + grain
        photo = Image.fromarray(pixels.clip(0, 255).astype(np.uint8))
        small, preview = (photo.resize(s, reducing_gap=2) for s in [(320, 240), (512, 384)])
        files = [camera_jpeg(small), camera_jpeg(photo), camera_jpeg(photo, preview, "mpf")]
        for folder, content in zip(folders.values(), files, strict=True):
            (folder / f"{index}.jpg").write_bytes(content)
    return folders


def make_long_video(pictures: list[Path], folder: Path) -> Path:
    """A pan that is encoded once, with a single key frame, and repeated."""
    wall = mosaic(pictures, (2560, 1440), np.random.default_rng(0))
    frames = (wall.crop((4 * n, 2 * n, 4 * n + 1280, 2 * n + 720)) for n in range(250))
    segment = video_bytes(frames, fps=25, sound=noise(0, SEGMENT_SECONDS), key_frame_every=250)
    folder.mkdir()
    with av.open(io.BytesIO(segment)) as source, av.open(folder / "long.mp4", "w") as output:
        streams = [output.add_stream_from_template(stream) for stream in source.streams]
        packets = [p for p in source.demux() if p.size and p.pts is not None and p.pts >= 0]
        for start in range(0, VIDEO_SECONDS, SEGMENT_SECONDS):
            for packet in packets:
                shift = int(Fraction(start) / packet.time_base)
                copy = av.Packet(bytes(packet))
                copy.stream, copy.time_base = streams[packet.stream.index], packet.time_base
                copy.pts, copy.dts = packet.pts + shift, packet.dts + shift
                copy.is_keyframe = packet.is_keyframe
                output.mux(copy)
    return folder / "long.mp4"


if __name__ == "__main__":
    main()
