"""Published model files, from Hugging Face or from the folder that MEDIAKIN_MODELS names."""

from pathlib import Path

import huggingface_hub

from mediakin.errors import MediakinError
from mediakin.settings import CacheSettings, from_environment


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
    return Path(huggingface_hub.hf_hub_download(repository, name, revision=revision))
