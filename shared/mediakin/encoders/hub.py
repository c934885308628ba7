"""Published model files, from Hugging Face or from the folder that MEDIAKIN_MODELS names."""

import functools
import logging
from pathlib import Path
from typing import Any

import huggingface_hub
from huggingface_hub.utils.tqdm import tqdm

from mediakin.errors import MediakinError
from mediakin.settings import CacheSettings, from_environment

_log = logging.getLogger(__name__)


def fetch(repository: str, revision: str, files: list[str]) -> Path:
    """The folder that holds `files` of the model."""
    models = from_environment(CacheSettings).models
    command = f"hf download {repository} {' '.join(files)} --revision {revision} --local-dir"
    if models:
        folder = models / repository
        if missing := [name for name in files if not (folder / name).is_file()]:
            raise MediakinError(
                f"MEDIAKIN_MODELS lacks {folder / missing[0]}: get it with `{command} {folder}`"
            )
        return folder
    huggingface_hub.utils.logging.set_verbosity_error()
    try:
        paths = [_download(repository, revision, name) for name in files]
    # The hub's client lets through the errors of whichever HTTP library or helper it uses.
    except Exception as error:
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise MediakinError(
            f"Cannot download {repository} ({cause}): connect to the internet, or run "
            f"`{command} FOLDER/{repository}` elsewhere and set MEDIAKIN_MODELS to FOLDER"
        ) from error
    return paths[0].parent


def _download(repository: str, revision: str, name: str) -> Path:
    cached = huggingface_hub.try_to_load_from_cache(repository, name, revision=revision)
    if isinstance(cached, str):
        return Path(cached)
    # With no network this fails at once, where the download would retry for half a minute.
    url = huggingface_hub.hf_hub_url(repository, name, revision=revision)
    huggingface_hub.get_hf_file_metadata(url, timeout=huggingface_hub.constants.HF_HUB_ETAG_TIMEOUT)
    progress: Any = functools.partial(_LoggedProgress, repository)
    return Path(
        huggingface_hub.hf_hub_download(repository, name, revision=revision, tqdm_class=progress)
    )


class _LoggedProgress(tqdm):
    """A log line at each tenth of a download: a worker's own bar would garble its parent's."""

    def __init__(self, repository: str, **settings: Any) -> None:
        super().__init__(**settings | {"disable": True})  # type: ignore[no-untyped-call]
        self._repository = repository
        self._tenths = -1

    def update(self, n: float | None = 1) -> None:
        self.n += n or 0
        if self.total and (tenths := int(10 * self.n / self.total)) > self._tenths:
            self._tenths = tenths
            megabytes = self.total / 1e6
            _log.info("Downloading %s: %d%% of %.1f MB", self._repository, 10 * tenths, megabytes)
