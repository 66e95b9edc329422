"""Other people's machines: an old bubblewrap, AppArmor, and systems that have no compiler."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from dp_course.classroom import sandbox
from dp_course.files import Refused
from tools.make_exercises import ROOT

INTEL_MAC = "x86_64-apple-darwin"
# The answers change only with `make constraints`, and each takes seconds to get from the index.
PYTHONS = ["3.11", *(pytest.param(f"3.{n}", marks=pytest.mark.thorough) for n in (12, 13, 14))]
CONSTRAINTS = ROOT / "tools/constraints.txt"
CAPTURE = {"capture_output": True, "text": True}
# Like 0.6.1, which Ubuntu 22.04 has, it knows neither option. The real program does the rest.
OLD = """case " $* " in
*" --help "*) echo "usage: bwrap"; exit ;;
*" --disable-userns "* | *" --size "*) echo "bwrap: Unknown option" >&2; exit 1 ;;
esac
exec {real} "$@"
"""
FAILING = """[ "$1" = --help ] && echo --disable-userns && exit
echo '{message}' >&2; exit 1
"""


@pytest.fixture
def stand_in(tmp_path, monkeypatch):
    def install(script):
        (tmp_path / "bwrap").write_text(f"#!/bin/sh\n{script}")
        (tmp_path / "bwrap").chmod(0o755)
        monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")

    return install


@pytest.mark.parametrize("old", [False, True])
def test_an_old_bubblewrap_confines_as_a_new_one_does(old, isolation, stand_in):
    if old:
        stand_in(OLD.format(real=shutil.which("bwrap")))
    prefix = sandbox.bubblewrap()
    assert ("--disable-userns" in prefix) != old

    def run(script):
        return subprocess.run([*prefix, "sh", "-c", script], **CAPTURE)

    assert "No space left" in run("unshare --user true").stderr
    assert run("grep -E 'Cap(Eff|Prm)' /proc/self/status").stdout.split()[1::2] == ["0" * 16] * 2
    sizes = run("df -B1 --output=size /tmp /dev/shm").stdout.split()[1:]
    assert sizes == [str(sandbox.MAX_WRITTEN)] * 2
    assert run("touch /tmp/a /dev/shm/a").returncode == 0
    assert run("ls /tmp/a || ls /dev/shm/a").returncode  # each run starts afresh


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has bubblewrap")
@pytest.mark.parametrize(
    ("message", "restricted", "advice"),
    [
        ("bwrap: setting up uid map: Permission denied", 1, '{}/bwrap" flags=(unconfined)'),
        ("bwrap: loopback: Failed RTM_NEWADDR: Operation not permitted", 1, "apparmor_parser"),
        ("setpriv: setresuid failed: Operation not permitted", 1, "without sudo"),
        ("bwrap: setting up uid map: Permission denied", 0, "containers forbid"),
        ("bwrap: No permissions to create new namespace", 1, "containers forbid"),
        ("MemoryError", 1, "Python failed"),
    ],
)
def test_a_refusal_gives_the_cure_for_its_cause(
    message, restricted, advice, stand_in, tmp_path, monkeypatch
):
    stand_in(FAILING.format(message=message))
    (tmp_path / "switch").write_text(f"{restricted}\n")
    monkeypatch.setattr(sandbox, "APPARMOR_SWITCH", tmp_path / "switch")
    with pytest.raises(Refused) as refusal:
        sandbox.bubblewrap()
    said = str(refusal.value)
    assert message in said and advice.format(tmp_path) in said and "apt install" not in said


def resolve(system, python, *arguments):
    """What would be installed there. Unlike pip, uv evaluates markers for the other system."""
    command = [sys.executable, "-m", "uv", "pip", "compile", "--system-certs", "--quiet"]
    command += ["--python-platform", system, "--python-version", python, "--prerelease=disallow"]
    command += ["--no-config"]  # pyproject.toml has settings for `make constraints`
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    assert {"--prefer-binary", "-e .[lab]"} <= set(lines)
    tools = "\n".join(line for line in lines if not line.startswith("-"))
    done = subprocess.run([*command, *arguments], input=tools, cwd=ROOT, **CAPTURE)
    assert done.returncode == 0, f"{system}, Python {python}: {done.stderr}"
    return done.stdout


@pytest.mark.installs
@pytest.mark.parametrize("python", PYTHONS)
def test_every_pinned_requirement_has_a_wheel_for_windows_and_both_macs(python):
    """A learner's requirements are among these."""
    systems = ["x86_64-pc-windows-msvc", "aarch64-apple-darwin", INTEL_MAC]
    everything = ["pyproject.toml", "-", "--extra=lab", "--only-binary=:all:", "-c", CONSTRAINTS]
    with ThreadPoolExecutor(len(systems)) as pool:  # they wait for the index
        found = pool.map(lambda system: resolve(system, python, *everything), systems)
        assert ["numba==" in each for each in found] == [True, True, python != "3.14"]


@pytest.mark.installs
@pytest.mark.parametrize("python", PYTHONS)
def test_the_constraints_pin_all_that_make_installs_and_name_no_address(python):
    options = ["--extra=lab", "-c", CONSTRAINTS, "--no-annotate", "--no-header"]
    needed = resolve("x86_64-manylinux_2_31", python, "pyproject.toml", "-", *options).split()
    pinned = CONSTRAINTS.read_text("utf-8")
    assert needed and set(needed) <= set(pinned.split()), "run `make constraints`"
    assert "://" not in pinned


@pytest.mark.installs
def test_an_intel_mac_never_builds_numba_even_where_source_is_allowed():
    assert "numba==0.62." in resolve(INTEL_MAC, "3.13", "pyproject.toml", "--extra=fast")
