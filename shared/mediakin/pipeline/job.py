"""A job: a spec, and the store that holds all of its state."""

import re
from contextlib import suppress
from functools import cached_property, partial

import msgspec

from mediakin.collection import Collection
from mediakin.collection.originals import Originals
from mediakin.objects import Skipped
from mediakin.options import Options, TrainingOptions, from_format_1
from mediakin.pipeline.units import Receipt, StoredReceipt, Unit
from mediakin.storage.items import WorkStore
from mediakin.storage.store import Store

# Among a training's uploads: the labels as they were at its start.
LABELS = "labels.json"
# A store's keys have no control characters, and only its drafts end in `#1`. Such a character
# is spelt in hexadecimal after U+FDD0, which Unicode keeps for a program's own use.
_NO_KEY = re.compile(r"[\x00-\x1f\x7f\ufdd0]|#(?=\d+\Z)")
_SPELT = re.compile(r"\ufdd0([0-9a-f]{4})")


class Access(msgspec.Struct, frozen=True):
    """What a job may touch. Whoever starts it decides this; a client of the gateway never does."""

    # Files, with their symlinks resolved, must lie under one of these. None allows any.
    roots: tuple[str, ...] | None = None
    # Hosts (`name` or `name:port`) that may be fetched although their address is private.
    private_hosts: tuple[str, ...] = ()
    # Copy media into the store, for workers that cannot see the separator's files.
    copy_inputs: bool = False
    # What one zip or tar may unpack to.
    max_zip_bytes: int = 64 << 30
    max_zip_files: int = 2_000_000
    # With `roots`, files in S3 must lie under one of these `s3://bucket/prefix`.
    buckets: tuple[str, ...] = ()


class AdditionSpec(msgspec.Struct, frozen=True):
    """Marks a job that adds to an earlier result."""

    number: int  # of this addition, from 1; 0 for a prediction
    refit: bool
    base_digest: str  # so that a job is not resumed over a result that changed meanwhile
    base_job: str = ""  # at a gateway, the job whose result it is
    inherited_columns: tuple[str, ...] = ()  # the options whose columns a manifest need not have
    sync: bool = False  # leave what is unchanged, and drop what has left the sources
    unsent: tuple[str, ...] = ()  # files and folders of a sync that its client could not upload
    remove: tuple[str, ...] = ()  # ids
    predicts: bool = False  # the job ends once it has the features, and makes no result

    @property
    def compares(self) -> bool:
        return self.sync or bool(self.remove)


class TrainingSpec(msgspec.Struct, frozen=True):
    """Marks a job that makes no result, but learns from the labels of an earlier one."""

    settings: TrainingOptions
    folder: str | None  # of that result, if all workers see it there
    job_id: str = ""  # at a gateway, the job whose result it is


class JobSpec(msgspec.Struct, frozen=True):
    # Each is an absolute path, a URL, or UPLOAD for the files in the job's `uploads` store.
    sources: tuple[str, ...]
    options: Options = msgspec.field(default_factory=Options)
    access: Access = Access()
    addition: AdditionSpec | None = msgspec.field(default=None, name="growth")
    training: TrainingSpec | None = None
    # As the user named them. Not an option, since a gateway's operator decides which may be.
    own_encoders: tuple[str, ...] = ()
    device: str | None = None  # for this machine's job; a worker has its own
    labels: dict[str, str] = {}  # examples by id, which join the result's
    # At a gateway: what its user calls it, and the upload or job whose files it has too.
    name: str = ""
    files_of: str = ""
    version: int = 2

    def as_of(self, version: int) -> "JobSpec":
        """What this asked of the release that wrote specs of that version."""
        options = from_format_1(self.options) if version == 1 else self.options
        return msgspec.structs.replace(self, options=options, version=version)

    @property
    def fits(self) -> bool:
        """Whether the job fits a model, rather than apply the one that it inherits."""
        return self.addition is None or self.addition.refit


def upload_key(name: str) -> str:
    """Where an uploaded file of this name lies among the job's `uploads`."""
    return _NO_KEY.sub(lambda it: f"\ufdd0{ord(it[0]):04x}", name)


def upload_name(key: str) -> str:
    return _SPELT.sub(lambda it: chr(int(it[1], 16)), key)


class _Version(msgspec.Struct):
    version: int = 1  # which was not written down


def _roots(store: Store) -> tuple[str, ...] | None:
    try:
        access = Job(store).spec.access
        return None if access.roots is None else access.roots + access.buckets
    except (FileNotFoundError, msgspec.DecodeError):
        return ()  # a job that does not say what it may read reads nothing


class Job:
    def __init__(self, store: Store) -> None:
        self.store = store
        # What units pass on, and files uploaded or fetched.
        self.work = WorkStore(store / "work", partial(_roots, store))
        self.uploads = self.work / "uploads"
        self.base = self.work / "base"  # a copy of the result that the job adds to
        self.result = store / "result"  # exactly the folder that the user gets
        self.collection = Collection(self.result)
        self._receipt_store = store / "receipts"
        self._receipts: dict[Unit, Receipt] = {}

    @classmethod
    def create(cls, store: Store, spec: JobSpec) -> "Job":
        store.write_json("spec.json", spec)
        return cls(store)

    @cached_property
    def spec(self) -> JobSpec:
        version = self.store.read_json("spec.json", _Version).version
        return self.store.read_json("spec.json", JobSpec).as_of(version)

    def lineage(self) -> list["Job"]:
        """This job, then those that it was added to at a gateway, the nearest first."""
        jobs = [self]
        with suppress(FileNotFoundError, msgspec.DecodeError):
            while (addition := jobs[-1].spec.addition) and addition.base_job:
                jobs.append(Job(self.store.beside(addition.base_job)))
        return jobs

    def originals(self) -> Originals:
        return Originals(self.collection, [job.work for job in self.lineage()])

    def receipts(self) -> dict[Unit, Receipt]:
        """Every finished unit. A receipt never changes, so each is read once."""
        for unit in map(Unit.parse, self._receipt_store.keys()):
            if unit not in self._receipts:
                self._receipts[unit] = self._read_receipt(unit)
        return self._receipts

    def receipt(self, unit: Unit) -> Receipt | None:
        try:
            return self._read_receipt(unit)
        except FileNotFoundError:
            return None

    def _read_receipt(self, unit: Unit) -> Receipt:
        return self._receipt_store.read_json(str(unit), StoredReceipt).migrated(unit)

    def finish(self, unit: Unit, receipt: Receipt, skipped: list[Skipped]) -> None:
        if skipped:
            self.store.write_json(f"skipped/{unit}", skipped)
        self._receipt_store.write_json(str(unit), receipt)

    def forget(self, unit: Unit) -> None:
        """So that the unit runs again."""
        self._receipt_store.delete(str(unit))
        self._receipts.pop(unit, None)

    def skipped(self) -> list[Skipped]:
        return [
            skipped
            for unit in sorted(map(Unit.parse, (self.store / "skipped").keys()))
            if (receipt := self.receipt(unit)) and receipt.skipped
            for skipped in self.store.read_json(f"skipped/{unit}", list[Skipped])
        ]
