"""Store a result of today's format, for every later version to open.

Run `python -m tests.stored.make` once after raising FORMAT_VERSION. Earlier archives never change.
"""

import shutil
import tempfile
from pathlib import Path

import mediakin
from mediakin.result.records import FORMAT_VERSION
from mediakin_services.demo.server import serving
from mediakin_services.demo.site import write_site

PAGES = 15
NAME = "Chosen by its user"
QUERY = "a quiet evening"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        site, out = Path(scratch, "site"), Path(scratch, "result")
        site.mkdir()
        *first, last = list(write_site(site))[::2][:PAGES]
        with serving(site) as url:
            mediakin.run([url + page for page in first], out, k=3, depth=0, delay=0)
            result = mediakin.add(out, url + last, depth=0, delay=0)
        result = result.rename(0, NAME).split(1)
        result.give_feedback(QUERY, saved=result.ids[:1])
        result.classify({row.id: str(row.cluster % 2) for row in result.assignments[:-2]})
        shutil.make_archive(str(Path(__file__).with_name(f"format-{FORMAT_VERSION}")), "zip", out)


if __name__ == "__main__":
    main()
