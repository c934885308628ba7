"""Scans: which pictures are read, how well and how fast, and how they then group."""

import html
import json
import os
import random
import re
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from pathlib import Path

from PIL import Image
from sklearn.metrics import adjusted_rand_score

import mediakin
from benchmarks.corpora import TEXT_AND_IMAGE, argument_parser, read_labels, read_rows
from benchmarks.pages import drawn_page
from mediakin.encoders import catalogue
from mediakin.encoders.cache import FeatureCache
from mediakin.objects import content_digest
from mediakin.settings import CacheSettings, from_environment
from mediakin_services.image_clusterer import ocr
from mediakin_services.image_clusterer.choosing import may_be_text

PEER = Path(__file__).parent / "peers" / "ocr.py"
TYPED_WORDS = 6  # the fewest in a line that is searched for


def main() -> None:
    parser = argument_parser(__doc__)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    parser.add_argument("--pages", type=int, default=300, help="how many stories are drawn")
    parser.add_argument("--timed", type=int, default=20, help="how many pages each engine reads")
    parser.add_argument("--lines", type=int, default=100, help="from how many pages one is sought")
    parser.add_argument("--seeds", type=int, default=3, help="how many, from 0")
    parser.add_argument("--workers", type=int)
    parser.add_argument("--tessdata", type=Path, help="the folder with eng.traineddata")
    arguments = parser.parse_args()
    if arguments.peer_python and not arguments.tessdata:
        parser.error("--peer-python needs --tessdata")
    for part in arguments.only:
        with tempfile.TemporaryDirectory() as scratch:
            PARTS[part](arguments, Path(scratch))


def pictures(corpus: Path) -> dict[str, Path]:
    return {it["id"]: Path(it["images"][0]) for it in read_rows(corpus) if it.get("images")}


def draw_stories(arguments, folder: Path, count: int) -> dict[Path, str]:
    folder.mkdir(exist_ok=True)
    rows = read_rows(arguments.corpora / "agnews")[:count]
    texts = {folder / f"{row['id']}.jpg": row["text"] for row in rows}
    for seed, (path, text) in enumerate(texts.items()):
        path.write_bytes(drawn_page(text, seed))
    return texts


def print_ari(title, source, parts, arguments, scratch, **options) -> None:
    """`parts` are labels by id, each scored by itself. k is the number of all their classes."""
    k, scores = sum(len(set(labels.values())) for labels in parts), Counter()
    for seed in range(arguments.seeds):
        result = mediakin.run(
            source, scratch / "result", k=k, seed=seed, workers=arguments.workers, **options
        )
        for number, labels in enumerate(parts):
            found = zip(result.ids, result.labels, strict=True)
            pairs = [(labels[it], cluster) for it, cluster in found if it in labels]
            scores[number] += adjusted_rand_score(*zip(*pairs, strict=True)) / arguments.seeds
    weights = {medium: round(it.weight, 2) for medium, it in result.info.media.items()}
    print(f"{title}: ARI", *(f"{it:.3f}" for it in scores.values()), "with k given;", weights)


def stories(arguments, scratch: Path) -> None:
    """agnews as pages, which differ only by their words."""
    (scratch / "texts").mkdir()
    for path, text in draw_stories(arguments, scratch / "pages", arguments.pages).items():
        (scratch / "texts" / f"{path.stem}.txt").write_text(text, "utf-8")
    labels = [read_labels(arguments.corpora / "agnews")]
    print_ari("agnews, true text", scratch / "texts", labels, arguments, scratch)
    print_ari("agnews, pages", scratch / "pages", labels, arguments, scratch)
    print_ari("agnews, unread", scratch / "pages", labels, arguments, scratch, read_scans=False)


def types(arguments, scratch: Path) -> None:
    """rvl-cdip5, whose classes are kinds of document."""
    corpus = arguments.corpora / "rvl-cdip5"
    labels = [read_labels(corpus)]
    print_ari("rvl-cdip5", corpus, labels, arguments, scratch)
    print_ari("rvl-cdip5, unread", corpus, labels, arguments, scratch, read_scans=False)


def mixed(arguments, scratch: Path) -> None:
    """The drawn stories in one folder with corel1k's photos."""
    draw_stories(arguments, folder := scratch / "mixed", arguments.pages)
    corel = arguments.corpora / "corel1k"
    photos = {f"photo{it}": label for it, label in read_labels(corel).items()}
    labels = [read_labels(arguments.corpora / "agnews"), photos]
    for count in (200, 1000):
        for object_id, path in list(pictures(corel).items())[:count]:
            shutil.copy(path, folder / f"photo{object_id}{path.suffix}")
        print_ari(f"pages, and {count} photos", folder, labels, arguments, scratch)


def chosen(arguments, scratch: Path) -> None:
    """How many pictures of each corpus would be read."""
    name, settings = catalogue.PRESETS["default"]["image"], from_environment(CacheSettings)
    fingerprint = catalogue.describe(name).fingerprint
    cache = FeatureCache(settings.cache, settings.cache_megabytes * 2**20, fingerprint)

    def is_chosen(path: Path) -> bool:
        with path.open("rb") as file:
            found = cache.get([content_digest(file)]).values()
            file.seek(0)
            return may_be_text(name, next(iter(found), None) or catalogue.load(name).encode(file))

    for corpus in ("rvl-cdip5", "corel1k", "caltech101", *TEXT_AND_IMAGE):
        paths = pictures(arguments.corpora / corpus).values()
        print(f"{corpus}: {sum(map(is_chosen, paths))} of {len(paths)} pictures are read")


def peer(arguments, engine, paths) -> dict:
    command = [arguments.peer_python, PEER, engine, *paths]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def words(text: str) -> Counter:
    return Counter(re.findall(r"[a-z]+", text.lower()))


def engines(arguments, scratch: Path) -> None:
    """Real scans have no true text, so their words count if any story of agnews has them."""
    truth = draw_stories(arguments, scratch, arguments.timed)
    scans = list(pictures(arguments.corpora / "rvl-cdip5").values())[-arguments.timed :]
    known = words(" ".join(row["text"] for row in read_rows(arguments.corpora / "agnews")))
    ocr.load_models()

    def own(effort: ocr.Effort, paths) -> dict:
        started = time.process_time()
        texts = [ocr.read_text(Image.open(path).convert("RGB"), effort) for path in paths]
        return {"texts": texts, "seconds": (time.process_time() - started) / len(paths)}

    readers = {"default": (own, ocr.QUICK), "best": (own, ocr.THOROUGH)}
    if arguments.peer_python:
        for name, engine in {"RapidOCR": "rapidocr", "Tesseract": arguments.tessdata}.items():
            readers[name] = (lambda *given: peer(arguments, *given)), engine
    wanted = [words(html.unescape(text)) for text in truth.values()]
    print("| | Drawn: words right | seconds | rvl-cdip5: known words a page | seconds |")
    for name, (read, engine) in readers.items():
        drawn, real = read(engine, list(truth)), read(engine, scans)
        pairs = zip(wanted, map(words, drawn["texts"]), strict=True)
        right = sum((a & b).total() for a, b in pairs) / sum(it.total() for it in wanted)
        found = words(" ".join(real["texts"]))
        count = sum(found[word] for word in found if len(word) > 3 and word in known) / len(scans)
        cells = f"{right:.1%} | {drawn['seconds']:.2f} | {count:.0f} | {real['seconds']:.2f}"
        print(f"| {name} | {cells} |")


def lines(arguments, scratch: Path) -> None:
    """A line that Tesseract is sure of stands in for one that a person types from the page."""
    if not arguments.peer_python:
        return
    corpus, rng = arguments.corpora / "rvl-cdip5", random.Random(0)
    pages = dict(list(pictures(corpus).items())[-arguments.lines :])
    result = mediakin.run(corpus, scratch / "result", workers=arguments.workers)
    sure = peer(arguments, arguments.tessdata, pages.values())["sure_lines"]
    ranks = []
    for object_id, found in zip(pages, sure, strict=True):
        if long := [line for line in found if words(line).total() >= TYPED_WORDS]:
            hits = [hit.id for hit in result.search(rng.choice(long).strip(), n=10)]
            ranks.append([*hits, object_id].index(object_id))
    first, top = ranks.count(0), sum(rank < 3 for rank in ranks)
    print(f"Of {len(ranks)} lines, {first} find their page first, and {top} among the first 3")


def photos(arguments, scratch: Path) -> None:
    """The processor seconds of a run's workers, with no cache."""
    for read_scans in (False, True):
        options = {"read_scans": read_scans, "cache": False, "workers": arguments.workers}
        before = os.times().children_user
        mediakin.run(arguments.corpora / "corel1k", scratch / "result", **options)
        print(f"corel1k, {read_scans=}: {os.times().children_user - before:.1f} s")


PARTS = {it.__name__: it for it in (stories, types, mixed, chosen, engines, lines, photos)}

if __name__ == "__main__":
    main()
