"""Set up whatever is missing, in .venv, and run a command. Needs only Python 3.11 or later.

python bootstrap.py demo        cluster the demo collection and open its report
python bootstrap.py test [ARG]  run the tests; further arguments go to pytest
python bootstrap.py test-torch  run those that need PyTorch, with its build for the CPU
python bootstrap.py check-js    check the JavaScript with Prettier, ESLint and tsc
"""

import hashlib
import os
import shutil
import subprocess
import sys
import sysconfig
from functools import partial
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
BIN = VENV / ("Scripts" if os.name == "nt" else "bin")
PROGRAMS = VENV / "programs"  # what comes from conda-forge
CONDA_PROGRAMS = ("redis-server", "docker-compose", "nodejs")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# By file, so that the tests of one share its servers and results.
IN_PARALLEL = ("--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile")
# Apart from the rest, so that the other tests show that nothing else needs PyTorch.
TORCH_VENV = VENV / "torch"
TORCH = "torch==2.13.0"
BESIDE_TORCH = ("sentence-transformers==6.3.0", "sentencepiece", "transformers==5.27.1")
TORCH_FOR_CPU = "https://download.pytorch.org/whl/cpu"

FROM_CONDA_FORGE = """
import asyncio, sys, rattler

async def main(prefix, *packages):
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=system)
    await rattler.install(records, target_prefix=prefix)

asyncio.run(main(*sys.argv[1:]))
"""


def succeeds(*command: object) -> bool:
    return subprocess.run([str(word) for word in command], cwd=ROOT).returncode == 0


def install_package(extras: str) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    done = VENV / f"installed-{hashlib.sha256(recipe + extras.encode()).hexdigest()[:12]}"
    if done.exists():
        return
    print("Installing mediakin into .venv", flush=True)
    if not shutil.which("pip", path=BIN) and not succeeds(sys.executable, "-m", "venv", VENV):
        sys.exit("Python cannot make an environment. On Debian and Ubuntu, install python3-venv.")
    if not pip_install("--constraint", "requirements.txt", "--editable", f".{extras}"):
        sys.exit("The installation failed: see pip's message above.")
    done.touch()


def pip_install(*arguments: str, python: Path = BIN / "python") -> bool:
    return succeeds(python, "-m", "pip", "install", "--quiet", *arguments)


def install_torch() -> Path:
    """Into an environment that sees .venv's packages behind its own. Returns its Python."""
    python, done = TORCH_VENV / BIN.name / "python", TORCH_VENV / f"installed-{TORCH}"
    if done.exists():
        return python
    print("Installing PyTorch into .venv/torch", flush=True)
    succeeds(sys.executable, "-m", "venv", TORCH_VENV)
    own, shared = (
        Path(sysconfig.get_path("purelib", "venv", {"base": str(it)})) for it in (TORCH_VENV, VENV)
    )
    (own / "shared.pth").write_text(f"import site; site.addsitedir({str(shared)!r})\n", "utf-8")
    # For Linux, PyPI has only the build for CUDA, of several gigabytes.
    wanted = f"{TORCH}+cpu" if sys.platform == "linux" else TORCH
    install = partial(pip_install, "--no-compile", python=python)
    has_torch = install(wanted) or install(wanted, "--index-url", TORCH_FOR_CPU)
    if not (has_torch and install(wanted, *BESIDE_TORCH)):
        sys.exit("The installation failed: see pip's message above.")
    done.touch()
    return python


def apt_install(package: str) -> bool:
    if not shutil.which("apt-get") or os.geteuid() != 0:
        return False
    os.environ["DEBIAN_FRONTEND"] = "noninteractive"
    return succeeds("apt-get", "update", "-qq") and succeeds(
        "apt-get", "install", "-qq", "--no-install-recommends", package
    )


def conda_install(*packages: str) -> bool:
    """Into a prefix of their own, since rattler removes whatever else a prefix holds."""
    return pip_install("py-rattler") and succeeds(
        BIN / "python", "-c", FROM_CONDA_FORGE, PROGRAMS / packages[0], *packages
    )


def install_redis() -> None:
    if shutil.which("redis-server") or shutil.which("valkey-server"):
        return
    print("Installing Redis for the tests", flush=True)
    if not apt_install("redis-server") and not conda_install("redis-server"):
        sys.exit("The tests need Redis. Install redis-server or valkey-server on PATH.")


def install_browser() -> None:
    if os.environ.get("MEDIAKIN_TEST_BROWSER") or any(map(shutil.which, BROWSERS)):
        return
    print("Installing Chromium for the tests", flush=True)
    if not apt_install("chromium") and not succeeds(BIN / "playwright", "install", "chromium"):
        sys.exit("The tests need Chromium. Install it on PATH, or set MEDIAKIN_TEST_BROWSER.")


def install_node_packages() -> None:
    digest = hashlib.sha256((ROOT / "package.json").read_bytes()).hexdigest()[:12]
    done = ROOT / "node_modules" / f".installed-{digest}"
    if not shutil.which("npm"):
        print("Installing Node for the checks", flush=True)
        if not conda_install("nodejs") and not apt_install("npm"):
            sys.exit("The checks need Node 18.18 or later, with npm. Install them on PATH.")
    if done.exists():
        return
    if not npm("install", "--no-package-lock", "--ignore-scripts", "--no-audit", "--no-fund"):
        sys.exit("The installation failed: see npm's message above.")
    done.touch()


def npm(*arguments: str) -> bool:
    return succeeds(shutil.which("npm"), *arguments)  # on Windows it is npm.cmd


def install_deployment_checkers() -> None:
    if shutil.which("docker-compose") and shutil.which("kubectl"):
        return
    print("Installing docker-compose and kubectl for the tests", flush=True)
    if not conda_install("docker-compose", "kubernetes-client"):
        print("Without them, the tests of the deployment files are skipped.", flush=True)


def main(command: str = "", *arguments: str) -> bool:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("mediakin needs Python 3.11 or later.")
    programs = [str(PROGRAMS / name / "bin") for name in CONDA_PROGRAMS]
    os.environ["PATH"] = os.pathsep.join([str(BIN), os.environ.get("PATH", ""), *programs])
    if command == "demo":
        install_package("")
        return succeeds(BIN / "mediakin", "demo", *arguments)
    if command == "test":
        install_package("[dev]")
        install_redis()
        install_browser()
        install_node_packages()
        install_deployment_checkers()
        return succeeds(BIN / "python", "-m", "pytest", *IN_PARALLEL, *arguments)
    if command == "check-js":
        install_package("[dev]")
        install_node_packages()
        return npm("run", "check")
    if command == "test-torch":
        install_package("[dev]")
        return succeeds(
            install_torch(), "-m", "pytest", "tests/encoders/test_pytorch.py", *arguments
        )
    sys.exit(__doc__)


if __name__ == "__main__":
    sys.exit(not main(*sys.argv[1:]))
