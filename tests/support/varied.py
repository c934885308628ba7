"""A folder whose objects are larger than their previews, or in formats that browsers lack."""

from tests.support.collections import topic_rows
from tests.support.documents import text_pdf
from tests.support.ingest import write_files
from tests.support.media import image_bytes, quadrants, scene, sound_bytes, tone, video_bytes

STORY = "\n".join(f"Line {number} of the <b>café</b> story 🐦." for number in range(3000))
CUES = ["First the <i>kettle</i> boils", "Then the tea is poured", "At last the cups are washed"]
CUE_SECONDS = 20
DRAWING = (
    '<svg xmlns="http://www.w3.org/2000/svg" width="90" height="60" onload="alert(1)">'
    '<circle cx="30" cy="30" r="25" fill="teal"/></svg>'
)


def varied_folder(folder):
    subtitles = "".join(
        f"{at + 1}\n0:00:{at * CUE_SECONDS:02},0 --> 0:00:{at * CUE_SECONDS + 15},0\n{cue}\n\n"
        for at, cue in enumerate(CUES)
    )
    photo = image_bytes(scene(1, (1344, 900)), "JPEG")
    frames = [quadrants(160, 120), scene(2)] * 45
    files = {f"{row['id']}.txt": row["text"] for row in topic_rows(per_topic=4)} | {
        "photo.jpg": photo,
        "photo again.jpg": photo,
        "gone.png": image_bytes(scene(3, (400, 300))),
        "scan.tiff": image_bytes(quadrants(900, 600), "TIFF"),
        "drawing.svg": DRAWING,
        "story.txt": STORY,
        "minutes.pdf": text_pdf(["The committee met.", "It adjourned."]),
        "talk.wav": sound_bytes(tone(seconds=len(CUES) * CUE_SECONDS)),
        "talk.srt": subtitles,
        "lost.wav": sound_bytes(tone(550, seconds=9)),
        "short.webm": video_bytes(frames[:10], "webm", "libvpx"),
        "old.aiff": sound_bytes(tone(330, seconds=9), "aiff"),
        "film.avi": video_bytes(frames, "avi", "mpeg4", sound=tone(seconds=9)),
    }
    return write_files(folder, files)
