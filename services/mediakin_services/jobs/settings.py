"""Settings of the gateway and its backend. Each field is a MEDIAKIN_* variable."""

from datetime import timedelta
from pathlib import Path
from typing import Annotated

import msgspec
import platformdirs

from mediakin.errors import MediakinError
from mediakin.storage.buckets import checked_location

Positive = Annotated[int, msgspec.Meta(gt=0)]


def data_folder() -> Path:
    return platformdirs.user_data_path("mediakin")


class ServiceSettings(msgspec.Struct, frozen=True):
    store: str = msgspec.field(default_factory=lambda: str(data_folder() / "store"))
    broker_url: str | None = None
    flower_url: Annotated[str, msgspec.Meta(pattern="^https?://")] | None = None
    token: str | None = None
    input_root: Path | None = None
    # Separated by commas, each `s3://bucket` or `s3://bucket/prefix`.
    input_buckets: str = ""
    # For workers that cannot see the input root.
    copy_inputs: bool = False
    # Separated by commas, each `name` or `name:port`.
    private_hosts: str = ""
    # Separated by commas: those that a job may name, each `hf:REPOSITORY` or a folder.
    encoders: str = ""
    max_upload_megabytes: Positive = 20_000
    max_upload_files: Positive = 1_000_000
    max_unpacked_megabytes: Positive = 100_000
    max_active_jobs: Positive = 1000
    retention_days: Annotated[float, msgspec.Meta(gt=0, le=36_500)] | None = None

    @property
    def buckets(self) -> tuple[str, ...]:
        typed = filter(None, map(str.strip, self.input_buckets.split(",")))
        try:
            return tuple(map(checked_location, typed))
        except MediakinError as error:
            raise MediakinError(f"In MEDIAKIN_INPUT_BUCKETS, {error}") from None

    @property
    def retention(self) -> timedelta | None:
        return timedelta(days=self.retention_days) if self.retention_days else None
