"""Published model files, from Hugging Face or from the folder that MEDIAKIN_MODELS names."""

import logging
import re
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

import huggingface_hub
import msgspec
from huggingface_hub.utils.tqdm import tqdm

from mediakin.encoders.published import is_damaged
from mediakin.errors import MediakinError
from mediakin.settings import CacheSettings, from_environment
from mediakin.storage.store import Store

_log = logging.getLogger(__name__)


def fetch(repository: str, revision: str, files: list[str]) -> Path:
    """The folder that holds `files` of the model, as they were published."""
    models = from_environment(CacheSettings).models
    command = f"hf download {repository} {' '.join(files)} --revision {revision} --local-dir"
    if models:
        folder = models / repository
        if missing := [name for name in files if not (folder / name).is_file()]:
            raise MediakinError(
                f"MEDIAKIN_MODELS lacks {folder / missing[0]}: get it with `{command} {folder}`"
            )
        if damaged := [name for name in files if is_damaged(repository, folder / name)]:
            raise MediakinError(
                f"{folder / damaged[0]} is damaged or another model's: "
                f"get it again with `{command} {folder} --force-download`"
            )
        return folder
    # The client's advice, on tokens and symbolic links, would garble the command's own display.
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"):
            paths = [_download(repository, revision, name) for name in files]
    # The client lets through the errors of whichever HTTP library or helper it uses.
    except Exception as error:
        raise MediakinError(
            f"Cannot download {repository} ({_cause(error)}): connect to the internet, or run "
            f"`{command} FOLDER/{repository}` elsewhere and set MEDIAKIN_MODELS to FOLDER"
        ) from error
    return paths[0].parents[files[0].count("/")]


def check_repository(repository: str) -> None:
    try:
        huggingface_hub.hf_hub_url(repository, "config.json")  # which only validates and joins
    except ValueError as error:
        raise MediakinError(f"{repository!r} is not a repository, such as OWNER/NAME.") from error


def list_files(repository: str, revision: str) -> tuple[str, list[str]]:
    """The commit that a revision names, and its files. With no network, as they were last time."""
    listings = Store(from_environment(CacheSettings).cache / "models" / "listings") / repository
    key, known = quote(revision, safe=""), None
    with suppress(OSError, msgspec.DecodeError):
        known = listings.read_json(key, tuple[str, list[str]])
    if known and re.fullmatch("[0-9a-f]{40}", revision):
        return known
    try:
        info = huggingface_hub.model_info(repository, revision=revision, timeout=30)
    # As in `fetch`.
    except Exception as error:
        if known:
            return known
        raise MediakinError(
            f"Cannot find {repository} on Hugging Face ({_cause(error)}). Check its name and the "
            "network, set HF_TOKEN if it is private, or name a folder that holds it."
        ) from error
    found = str(info.sha), sorted(file.rfilename for file in info.siblings or ())
    for name in {key, found[0]}:
        listings.write_json(name, found)
    return found


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0] or type(error).__name__


def is_at_hand(repository: str, revision: str, files: list[str]) -> bool:
    """Whether `fetch` would succeed with no network."""
    models = from_environment(CacheSettings).models
    paths = (
        models / repository / name if models else _cached(repository, revision, name)
        for name in files
    )
    return all(path and path.is_file() and not is_damaged(repository, path) for path in paths)


def _cached(repository: str, revision: str, name: str) -> Path | None:
    found = huggingface_hub.try_to_load_from_cache(repository, name, revision=revision)
    return Path(found) if isinstance(found, str) else None


def _download(repository: str, revision: str, name: str) -> Path:
    if cached := _cached(repository, revision, name):
        if not is_damaged(repository, cached):
            return cached
        _log.warning("%s is damaged, and is downloaded again.", cached)
    # With no network this fails at once, where the download would go on retrying.
    url = huggingface_hub.hf_hub_url(repository, name, revision=revision)
    huggingface_hub.get_hf_file_metadata(url, timeout=huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT)
    progress = _logged_progress(f"{repository}/{name}")
    # Forced, or the client would give back a damaged file that it already has.
    path = huggingface_hub.hf_hub_download(
        repository, name, revision=revision, force_download=True, tqdm_class=progress
    )
    if is_damaged(repository, Path(path)):
        raise ValueError(f"{name} arrived damaged")
    return Path(path)


def _logged_progress(subject: str) -> type[tqdm]:
    """A bar that logs each tenth and draws nothing, as it runs in a worker process."""

    class LoggedProgress(tqdm):
        def __init__(self, **settings: Any) -> None:
            super().__init__(**settings | {"disable": True})  # type: ignore[no-untyped-call]
            self._percent = -1

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            if self.total and (percent := 10 * int(10 * self.n / self.total)) > self._percent:
                self._percent = percent
                _log.info("Downloading %s: %d%% of %.1f MB", subject, percent, self.total / 1e6)

        def update_transfer(self, *_: object, **__: object) -> None:
            """Without these two methods, a download by Xet opens a second bar."""

        set_transfer_postfix_str = update_transfer

    return LoggedProgress
