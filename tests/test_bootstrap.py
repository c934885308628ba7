import ast
import subprocess
import sys
import tomllib

import pytest
from packaging.requirements import Requirement

import bootstrap
from tests.support.services import redis_or_skip

PROJECT = tomllib.loads((bootstrap.ROOT / "pyproject.toml").read_text("utf-8"))["project"]


@pytest.mark.parametrize(
    ("system", "machine", "release", "advice"),
    [
        ("linux", "x86_64", "2.28", None),
        ("linux", "aarch64", "2.41", None),
        ("darwin", "arm64", "14.0", None),
        ("darwin", "arm64", "26.1.2", None),
        ("win32", "amd64", "", None),
        ("linux", "x86_64", "2.17", "glibc 2.28"),
        ("linux", "x86_64", "", "Alpine"),
        ("linux", "armv7l", "2.36", "ARM64"),
        ("freebsd14", "amd64", "", "runs on Linux"),
        ("darwin", "x86_64", "15.1", "Apple silicon"),
        ("darwin", "arm64", "13.7", "macOS 14"),
        ("win32", "arm64", "", "x86-64 Python"),
        ("win32", "", "", "x86-64 Python"),
    ],
)
def test_only_a_platform_without_wheels_is_refused(system, machine, release, advice):
    problem = bootstrap.platform_problem(system, machine, release)
    assert advice in problem if advice else problem == ""


def test_the_pythons_are_those_of_the_package_and_an_older_one_can_say_so():
    declared = [it.rpartition(" ")[2] for it in PROJECT["classifiers"] if ":: Python :: 3." in it]
    versions = [f"3.{minor}" for minor in range(8, 20)]
    assert [it for it in versions if not bootstrap.python_problem(it, True)] == declared
    assert "free-threaded" in bootstrap.python_problem(declared[-1], False)
    ast.parse((bootstrap.ROOT / "bootstrap.py").read_text("utf-8"), feature_version=(3, 8))


def test_on_windows_the_tests_go_on_without_redis(monkeypatch, capsys):
    monkeypatch.setattr(bootstrap.shutil, "which", lambda _: None)
    monkeypatch.setattr(sys, "platform", "win32")
    bootstrap.install_redis()
    assert "tests that need it are skipped" in capsys.readouterr().out
    with pytest.raises(pytest.skip.Exception, match="Windows"):
        redis_or_skip()


def test_every_dependency_has_a_test_of_its_floor():
    tests = tomllib.loads((bootstrap.ROOT / "tests" / "floors.toml").read_text("utf-8"))
    required = PROJECT["dependencies"] + PROJECT["optional-dependencies"]["classic"]
    assert {name for names in tests.values() for name in names} == {
        Requirement(text).name for text in required
    }, "tests/floors.toml must name a test for each dependency"
    assert [file for file in tests if not (bootstrap.ROOT / file).exists()] == []


def test_requests_accepts_the_libraries_beside_it():
    subprocess.run([sys.executable, "-W", "error", "-c", "import requests"], check=True)
