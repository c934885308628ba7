"""Keys, region and endpoint from where Amazon's own tools find them: `~/.aws`, or a role."""

import os
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, NamedTuple

from obstore.exceptions import BaseError as StoreError

if TYPE_CHECKING:
    from obstore.store import S3Credential

# obstore asks again five minutes before this. botocore renews keys with ten minutes left.
_KEYS_LAST = timedelta(minutes=6)
# By default a machine's role is asked for once, for a second, which a busy machine can miss.
_ROLE_ATTEMPTS = "metadata_service_num_attempts"


class NoKeysError(StoreError):
    """The message names the cause and the way out."""


class AwsProfile(NamedTuple):
    """What obstore does not find in the AWS_* variables by itself."""

    config: dict[str, str]
    keys: "Callable[[], S3Credential] | None" = None


def find_profile() -> AwsProfile:
    """The variables win over a profile. With keys in them and no AWS_PROFILE, no file is read."""
    is_public = os.environ.get("AWS_SKIP_SIGNATURE", "").lower() in ("1", "true", "on", "yes", "y")
    needs_keys = not (is_public or _is_set("ACCESS_KEY_ID"))
    if not (needs_keys or _is_set("PROFILE")):
        return AwsProfile({})

    from botocore.exceptions import BotoCoreError, ClientError
    from botocore.session import Session

    try:
        session = Session()
        config = {}
        if not _is_set("REGION") and (region := session.get_config_variable("region")):
            config["region"] = region
        own = session.get_scoped_config()
        services = session.full_config.get("services", {}).get(own.get("services"), {})
        endpoint = services.get("s3", {}).get("endpoint_url") or own.get("endpoint_url")
        if endpoint and not _is_set("ENDPOINT", "ENDPOINT_URL", "ENDPOINT_URL_S3"):
            config["endpoint"] = endpoint
        if not needs_keys:
            return AwsProfile(config)
        attempts = max(session.get_config_variable(_ROLE_ATTEMPTS), 3)
        session.set_config_variable(_ROLE_ATTEMPTS, attempts)
        if not (credentials := session.get_credentials()):
            raise NoKeysError(
                "There are no keys for S3. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY, or for a public bucket AWS_SKIP_SIGNATURE=true."
            )
    except (BotoCoreError, ClientError) as error:
        raise NoKeysError(f"The AWS profile cannot be used: {error}") from error

    def keys() -> "S3Credential":
        present = credentials.get_frozen_credentials()
        return {
            "access_key_id": present.access_key,
            "secret_access_key": present.secret_key,
            "token": present.token,
            "expires_at": datetime.now(UTC) + _KEYS_LAST,
        }

    return AwsProfile(config, keys)


def _is_set(*names: str) -> bool:
    return any(os.environ.get(f"AWS_{name}") for name in names)
