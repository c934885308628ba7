"""Set up whatever is missing, in .venv, and run a command. Needs only Python 3.11 to 3.14.

python bootstrap.py demo         cluster the demo collection and open its report
python bootstrap.py test [ARG]   run the tests; further arguments go to pytest
python bootstrap.py test-torch   run those that need PyTorch, with its build for the CPU
python bootstrap.py test-floors  run some with the lowest versions that pyproject.toml allows
python bootstrap.py test-wheels  check that every pin has a wheel for each platform and Python
python bootstrap.py check-js     check the JavaScript with Prettier, ESLint and tsc
"""

import hashlib
import os
import platform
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
CONDA_PROGRAMS = ("redis-server", "docker-compose", "nodejs", "firefox", "geckodriver")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# By file, so that the tests of one share its servers and results. Many tests wait for a server,
# so there is one process more than there are cores.
IN_PARALLEL = (f"--numprocesses={min((os.cpu_count() or 1) + 1, 4)}", "--dist=loadfile")
# Apart from the rest, so that the other tests show that nothing else needs PyTorch.
TORCH_VENV = VENV / "torch"
TORCH = "torch==2.13.0"
BESIDE_TORCH = ("sentence-transformers==6.3.0", "sentencepiece", "transformers==5.27.1")
TORCH_FOR_CPU = "https://download.pytorch.org/whl/cpu"
FLOORS_VENV = VENV / "floors"

# The dependencies have wheels for these, which `test-wheels` checks. The platforms are uv's names.
PYTHONS = ("3.11", "3.12", "3.13", "3.14")
OLDEST_GLIBC, OLDEST_MACOS = (2, 28), 14
PLATFORMS = (
    *(f"{machine}-manylinux_2_{OLDEST_GLIBC[1]}" for machine in ("x86_64", "aarch64")),
    "aarch64-apple-darwin",
    "x86_64-pc-windows-msvc",
)

FROM_CONDA_FORGE = """
import asyncio, os, sys, rattler

async def main(prefix, *packages):
    system = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], packages, virtual_packages=system)
    await rattler.install(records, target_prefix=prefix)

asyncio.run(main(*sys.argv[1:]))
os._exit(0)  # rattler's threads may abort an interpreter that shuts down
"""


def succeeds(*command: object) -> bool:
    return subprocess.run([str(word) for word in command], cwd=ROOT).returncode == 0


def python_problem(version: str, is_usual_build: bool) -> str:
    if version in PYTHONS and is_usual_build:
        return ""
    found = version if is_usual_build else "PyPy or a free-threaded build"
    return (
        f"mediakin needs Python {PYTHONS[0]} to {PYTHONS[-1]}, and this is {found}. "
        "Get one from https://www.python.org/downloads/, and run this with it."
    )


def platform_problem(system: str, machine: str, release: str) -> str:
    """`machine` is what this Python was built for, and `release` is that of glibc or macOS."""
    numbers = tuple(int(part) for part in release.split(".")[:2] if part)
    if system == "win32" and machine != "amd64":
        return "On Windows, mediakin needs the x86-64 Python, which Windows 11 on ARM runs too."
    if system == "darwin" and machine != "arm64":
        return (
            "On macOS, mediakin needs Apple silicon and a Python that is built for it: "
            "ONNX Runtime and numba have no wheels for Intel. There, use the Docker image."
        )
    if system == "darwin" and numbers < (OLDEST_MACOS,):
        return f"mediakin needs macOS {OLDEST_MACOS} or later. Upgrade, or use the Docker image."
    is_usual_linux = machine in ("x86_64", "aarch64") and numbers >= OLDEST_GLIBC
    if system not in ("win32", "darwin") and not (system == "linux" and is_usual_linux):
        return (
            "Besides macOS and Windows, mediakin runs on Linux for x86-64 and ARM64, with glibc "
            f"2.{OLDEST_GLIBC[1]} or later. On Alpine or an older system, use the Docker image."
        )
    return ""


def require_support() -> None:
    """Or pip would try to compile LLVM or OpenCV, and fail at length."""
    is_usual = sys.implementation.name == "cpython" and not sysconfig.get_config_var(
        "Py_GIL_DISABLED"
    )
    machine, release = platform.machine(), platform.mac_ver()[0]
    if sys.platform == "win32":
        machine = sysconfig.get_platform().partition("-")[2]  # which emulation does not change
    elif sys.platform == "linux":
        library, release = platform.libc_ver()
        release = release if library == "glibc" else ""
    version = ".".join(platform.python_version_tuple()[:2])
    problem = python_problem(version, is_usual) or platform_problem(sys.platform, machine, release)
    if problem:
        sys.exit(problem)


def install_package(extras: str) -> None:
    recipe = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt"))
    done = VENV / f"installed-{hashlib.sha256(recipe + extras.encode()).hexdigest()[:12]}"
    if done.exists():
        return
    print("Installing mediakin into .venv, which takes a few minutes", flush=True)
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


def uv(*arguments: object) -> bool:
    """Unlike pip, it resolves for other platforms, and to the lowest versions."""
    if not shutil.which("uv"):
        install_package("[dev]")
        pip_install("uv")
    return succeeds("uv", "--quiet", *arguments)


def compile_wheels(out: Path, *arguments: object) -> bool:
    out.parent.mkdir(parents=True, exist_ok=True)
    out.unlink(missing_ok=True)  # or uv would keep its versions
    return uv("pip", "compile", "pyproject.toml", "--only-binary=:all:", "-o", out, *arguments)


def test_wheels() -> bool:
    os.environ["MACOSX_DEPLOYMENT_TARGET"] = f"{OLDEST_MACOS}.0"
    pinned = partial(compile_wheels, VENV / "wheels.txt", "--extra=dev", "-c", "requirements.txt")
    for target in PLATFORMS:
        for python in PYTHONS:
            if not pinned("--python-platform", target, "--python-version", python):
                sys.exit(f"A pin has no wheel for Python {python} on {target}.")
        print(f"Every pin has a wheel for {target}, with Python {', '.join(PYTHONS)}", flush=True)
    return True


def install_floors(direct: set) -> bool:
    floors, own = VENV / "floors.txt", ("--python", FLOORS_VENV)
    print("Installing the lowest versions into .venv/floors", flush=True)
    if not (
        uv("venv", "--allow-existing", "--python", sys.executable, FLOORS_VENV)
        and compile_wheels(floors, *own, "--extra=all", "--resolution=lowest-direct")
    ):
        return False
    # The tests' own dependencies have no floors, and take the newest versions that fit these.
    pins = [pin for pin in floors.read_text("utf-8").splitlines() if pin.split("==")[0] in direct]
    floors.write_text("\n".join(pins), "utf-8")
    return uv("pip", "install", *own, "--upgrade", "--constraint", floors, "--editable", ".[dev]")


def test_floors(*arguments: str) -> bool:
    import tomllib  # which a Python that is too old lacks

    tests = tomllib.loads((ROOT / "tests" / "floors.toml").read_text("utf-8"))
    if not install_floors({name for names in tests.values() for name in names}):
        sys.exit("The installation failed: see uv's message above.")
    # So that these versions build the models and compile the kernels too.
    os.environ["MEDIAKIN_CACHE"] = os.environ["NUMBA_CACHE_DIR"] = str(FLOORS_VENV / "cache")
    python = FLOORS_VENV / BIN.name / "python"
    return succeeds(python, "-m", "pytest", *IN_PARALLEL, *tests, *arguments)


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
    if sys.platform == "win32":
        print("Redis has no build for Windows, so the tests that need it are skipped.", flush=True)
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


def install_firefox() -> None:
    if not (shutil.which("firefox") or shutil.which("firefox-esr")):
        print("Installing Firefox for the tests", flush=True)
        if not apt_install("firefox-esr") and not conda_install("firefox"):
            sys.exit("The tests need Firefox. Install it on PATH.")
    if not shutil.which("geckodriver") and not conda_install("geckodriver"):
        sys.exit("The tests need geckodriver, to drive Firefox. Install it on PATH.")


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
    require_support()
    programs = [str(PROGRAMS / name / "bin") for name in CONDA_PROGRAMS]
    os.environ["PATH"] = os.pathsep.join([str(BIN), os.environ.get("PATH", ""), *programs])
    if command == "demo":
        install_package("")
        return succeeds(BIN / "mediakin", "demo", *arguments)
    if command == "test":
        install_package("[dev]")
        install_redis()
        install_browser()
        install_firefox()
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
    if command == "test-floors":
        install_redis()
        install_browser()
        install_firefox()
        return test_floors(*arguments)
    if command == "test-wheels":
        return test_wheels()
    sys.exit(__doc__)


if __name__ == "__main__":
    try:
        sys.exit(not main(*sys.argv[1:]))
    except KeyboardInterrupt:
        sys.exit(130)  # as a shell reports Ctrl-C
