import os
import signal
import subprocess
import sys
from urllib.request import getproxies

import pytest
from hypothesis import HealthCheck, settings

from mediakin.settings import PREFIX, CacheSettings, from_environment

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl-C ignored, which the commands under test would inherit.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """An empty feature cache and no stray settings, but the models that this machine has built."""
    models = from_environment(CacheSettings).cache / "models"
    models.mkdir(parents=True, exist_ok=True)
    cache = tmp_path_factory.mktemp("cache")
    if sys.platform == "win32":  # where a symbolic link needs a privilege
        subprocess.run(["cmd", "/c", "mklink", "/J", cache / "models", models], check=True)
    else:
        (cache / "models").symlink_to(models, target_is_directory=True)
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(PREFIX)]:
            if name != "MEDIAKIN_MODELS" and not name.startswith("MEDIAKIN_TEST_"):
                patch.delenv(name)
        patch.setenv("MEDIAKIN_CACHE", str(cache))
        # No test takes the developer's keys for S3, or asks the machine for a role's.
        patch.delenv("AWS_PROFILE", raising=False)
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        # Models may come through this machine's proxy, but nothing for the tests' own servers.
        direct = ",".join([getproxies().get("no", ""), "127.0.0.1,localhost,.test,.invalid"])
        if getproxies().get("no") != "*":
            patch.setenv("no_proxy", direct.lstrip(","))
        yield cache
