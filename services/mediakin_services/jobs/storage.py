"""How a store fails, and removal that others may race with."""

import errno

from obstore.exceptions import BaseError

from mediakin.errors import MediakinError
from mediakin.storage.s3 import cause
from mediakin.storage.store import Store

STORE_ERRORS = (OSError, BaseError)
DISK_FULL = (
    "The disk is full. Free some space for the store, the cache and the temporary folder, "
    "then retry the job."
)
UNRECORDED = (
    "The job stopped, and its state could not be written: the store's disk is probably full. "
    "Free some space, then retry the job."
)
DAMAGED = "A file of this job is damaged in the store. Delete the job, and submit it again."


def check_usable(store: Store) -> None:
    """At a process's start, when a wrong setting is likelier than an outage."""
    try:
        if store.folder:
            # Jobs hold their users' content.
            store.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        (store / "active").keys()
    except STORE_ERRORS as error:
        place = store.location.rstrip("/")
        advice = "" if store.folder else " Check the bucket's name, endpoint, region and keys."
        raise MediakinError(
            f"Cannot use MEDIAKIN_STORE ({place}): {cause(error)}{advice}"
        ) from error


def is_disk_full(error: BaseException) -> bool:
    # obstore passes on the system's words, but not its error number.
    signs = ("no space left", "not enough space", "quota exceeded", "storagefull")
    return any(sign in str(error).lower() for sign in signs)


def remove(store: Store) -> None:
    for _ in range(100):
        try:
            store.clear()
            return
        except OSError as error:
            # Someone else is removing it too, or a unit has just written one more file.
            if error.errno not in (errno.ENOENT, errno.ENOTEMPTY):
                raise
