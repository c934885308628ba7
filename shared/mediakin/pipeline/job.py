"""A job: a spec, and the store that holds all of its state."""

import io
from functools import cached_property
from pathlib import Path
from typing import BinaryIO

import msgspec

from mediakin.classification.records import Settings
from mediakin.collection import Collection
from mediakin.errors import BadItemError
from mediakin.medium import Medium
from mediakin.objects import Item, Skipped
from mediakin.options import Options
from mediakin.pipeline.units import Receipt, Unit
from mediakin.store import Store

# What a source starts with if it lies among the files that were uploaded with the job.
UPLOAD = "upload:"


class Access(msgspec.Struct, frozen=True):
    """What a job may touch. Whoever starts it decides this; a client of the gateway never does."""

    # Files, with their symlinks resolved, must lie under one of these. None allows any.
    roots: tuple[str, ...] | None = None
    # Hosts (`name` or `name:port`) that may be fetched although their address is private.
    private_hosts: tuple[str, ...] = ()
    # Copy media into the store, for workers that cannot see the separator's files.
    copy_inputs: bool = False
    # What one zip may unpack to.
    max_zip_bytes: int = 64 << 30
    max_zip_files: int = 2_000_000


class Growth(msgspec.Struct, frozen=True):
    """Marks a job that adds to an earlier result."""

    number: int  # of this addition, from 1
    refit: bool
    base_digest: str  # so that a job is not resumed over a result that changed meanwhile
    base_job: str = ""  # at a gateway, the job whose result it is
    inherited_columns: tuple[str, ...] = ()  # the options whose columns a manifest need not have


class Training(msgspec.Struct, frozen=True):
    """Marks a job that makes no result, but learns from the labels of an earlier one."""

    settings: Settings
    folder: str | None  # of that result, if all workers see it there
    job_id: str = ""  # at a gateway, the job whose result it is


class JobSpec(msgspec.Struct, frozen=True):
    # Each is an absolute path, a URL, or UPLOAD for the files in the job's `uploads` store.
    sources: tuple[str, ...]
    options: Options = msgspec.field(default_factory=Options)
    access: Access = Access()
    growth: Growth | None = None
    training: Training | None = None
    # Folders with a user's own ONNX encoders. Not an option, since no client may name one.
    encoders: dict[Medium, str] = {}

    @property
    def fits(self) -> bool:
        """Whether the job fits a model, rather than apply the one that it inherits."""
        return self.growth is None or self.growth.refit


class Job:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.work = store / "work"  # what units pass on, and files uploaded or fetched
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
        return self.store.read_json("spec.json", JobSpec)

    def receipts(self) -> dict[Unit, Receipt]:
        """Every finished unit. A receipt never changes, so each is read once."""
        for unit in map(Unit.parse, self._receipt_store.keys()):
            if unit not in self._receipts:
                self._receipts[unit] = self._receipt_store.read_json(str(unit), Receipt)
        return self._receipts

    def receipt(self, unit: Unit) -> Receipt | None:
        try:
            return self._receipt_store.read_json(str(unit), Receipt)
        except FileNotFoundError:
            return None

    def finish(self, unit: Unit, receipt: Receipt, skipped: list[Skipped]) -> None:
        if skipped:
            self.store.write_json(f"skipped/{unit}", skipped)
        self._receipt_store.write_json(str(unit), receipt)

    def skipped(self) -> list[Skipped]:
        return [
            skipped
            for unit, receipt in sorted(self.receipts().items())
            if receipt.skipped
            for skipped in self.store.read_json(f"skipped/{unit}", list[Skipped])
        ]


def open_item(item: Item, work: Store) -> BinaryIO:
    if item.extent:
        return io.BytesIO(work.read_range(item.key, *item.extent))
    if item.key:
        return work.open(item.key)
    if not item.path:
        return io.BytesIO(item.text.encode())
    try:
        return Path(item.path).open("rb")
    except OSError as error:
        raise BadItemError(f"cannot be opened: {error.strerror}") from error
