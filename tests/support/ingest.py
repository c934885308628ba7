"""Running the first half of a job in this process, and the files to run it on."""

import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

from mediakin.options import Options
from mediakin.pipeline.job import Access, Job, JobSpec
from mediakin.pipeline.plan import ingest_steps
from mediakin.pipeline.task import run_unit
from mediakin.storage.items import open_item
from mediakin.storage.store import Store


class Ingested:
    def __init__(self, job):
        self.job = job
        self.objects = {each.id: each for each in job.collection.objects()}
        self.skipped = job.skipped()
        self.survey = job.collection.survey

    @property
    def media(self):
        """Each object's media, by id."""
        return {id: [item.medium for item in each.items] for id, each in self.objects.items()}

    @property
    def texts(self):
        return {id: each.text for id, each in self.objects.items()}

    @property
    def reasons(self):
        """Why each input was skipped, by the last part of its source."""
        return {row.source.replace("\\", "/").split("/")[-1]: row.reason for row in self.skipped}

    def content(self, item):
        with open_item(item, self.job.work) as file:
            return file.read()


def ingest(stores, *sources, access=None, uploads=None, isolate_items=False, **options):
    """Run up to the survey, in a new store under `stores`."""
    spec = JobSpec(tuple(map(str, sources)), Options(**options), access or Access())
    job = Job.create(Store(tempfile.mkdtemp(dir=stores)), spec)
    for name, content in (uploads or {}).items():
        job.uploads.write(name, _bytes(content))
    receipts = {}
    for step in ingest_steps(receipts):
        for unit in step:
            receipts[unit] = run_unit(job.store, unit, isolate_items=isolate_items)
    return Ingested(job)


def write_files(folder, files):
    for name, content in files.items():
        path = Path(folder, name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(_bytes(content))
    return folder


def zip_bytes(files, compression=zipfile.ZIP_DEFLATED):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, _bytes(content))
    return file.getvalue()


def tar_bytes(files, compression="", **options):
    """A file's value is its content, or the attributes of a member that has none."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=f"w:{compression}", **options) as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            if isinstance(content, dict):
                for attribute, value in content.items():
                    setattr(member, attribute, value)
                content = b""
            member.size = len(content := _bytes(content))
            archive.addfile(member, io.BytesIO(content))
    return packed.getvalue()


def _bytes(content):
    return content.encode() if isinstance(content, str) else content
