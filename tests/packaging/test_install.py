"""Follows docs/install.md outside the checkout. Start it with tests/packaging/run.

Every CMake build is in <source>/build, so that ccache compiles each file once for all of them.
"""

import json
import os
import re
import shutil
import subprocess
import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import pytest

ROOT = Path(__file__).resolve().parents[2]
GUIDE = (ROOT / "docs/install.md").read_text()
MODULE = "x = f32[1000] parameter(0)\ny = add(exponential(x), tanh(x))\n"


def sample(containing):
    """The one code block of the guide that holds this text."""
    blocks = re.findall(r"^```\w+\n(.*?)^```", GUIDE, re.MULTILINE | re.DOTALL)
    (block,) = (block for block in blocks if containing in block)
    return block


@pytest.fixture(scope="module")
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("outside")


@pytest.fixture(scope="module")
def call(outside):
    environment = os.environ | {
        "CCACHE_BASEDIR": str(outside),
        "CCACHE_NOHASHDIR": "1",
        "CMAKE_BUILD_PARALLEL_LEVEL": str(os.cpu_count()),
        "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
        "CXX": os.environ.get("CXX", "c++"),  # Left alone, pip and CMake spell it differently.
        "SKBUILD_BUILD_DIR": "build",
        "TMPDIR": str(outside),
    }

    def call(*arguments, cwd=outside, **options):
        done = subprocess.run(
            arguments, cwd=cwd, env=environment, capture_output=True, text=True, **options
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return call


@pytest.fixture(scope="module")
def url(outside, call):
    """A repository of the working tree, whether or not that is committed."""
    repository = outside / "repository"
    files = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in files.split("\0"):
        if (ROOT / name).is_file():
            (repository / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, repository / name)
    call("git", "init", "--initial-branch=main", cwd=repository)
    call("git", "add", ".", cwd=repository)
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    call("git", *identity, "commit", "-m", "Snapshot", cwd=repository)
    return repository.as_uri()


@pytest.fixture
def clone(outside, call, url, request):
    call("git", "clone", url, request.node.name)
    return outside / request.node.name


@pytest.fixture
def project(outside, request):
    folder = outside / f"{request.node.name}_project"
    folder.mkdir()
    shutil.copy(ROOT / "examples/mlp.cc", folder / "main.cc")
    return folder


@pytest.fixture
def venv(outside, call, request):
    folder = outside / f"{request.node.name}_venv"
    call(sys.executable, "-m", "venv", folder)
    return folder / "bin"


def check_command(call, command):
    report = json.loads(call(command, "analyze", "-", "--json", input=MODULE))
    assert report["bytes"]["temp"] == 4000


def check_cmake_project(call, project, *flags):
    call("cmake", "-B", "build", "-G", "Unix Makefiles", *flags, cwd=project)
    call("cmake", "--build", "build", cwd=project)
    call(project / "build/compiler")


def check_skips(results, covered_elsewhere=None):
    """A skip for want of ../shared becomes a warning of the outer run, and any other fails."""
    cases = list(ElementTree.parse(results).iter("testcase"))
    assert cases
    for case in cases:
        for skip in case.iter("skipped"):
            if skip.get("message") == covered_elsewhere:
                continue
            skipped = f"{case.get('name')} was skipped: {skip.get('message')}"
            assert skip.get("message") == "needs ../shared", skipped
            warnings.warn(skipped, stacklevel=1)


def test_system_package(call, clone, project):
    call("bash", "-ec", sample("cpack"), cwd=clone)
    (deb,) = clone.glob("build/xla-lite_*.deb")
    assert "libabsl" in call("dpkg-deb", "--field", deb, "Depends")
    call("dpkg-deb", "--extract", deb, project / "root")
    (tarball,) = clone.glob("build/xla-lite-*.tar.gz")
    call("tar", "-xf", tarball, "--strip-components=1", "--one-top-level=tarball", cwd=project)
    shutil.rmtree(clone)

    check_command(call, project / "root/usr/bin/xla-lite")
    check_command(call, project / "tarball/bin/xla-lite")
    (project / "CMakeLists.txt").write_text(sample("find_package"))
    check_cmake_project(call, project, f"-DCMAKE_PREFIX_PATH={project}/root/usr")


def test_cmake_from_git(call, url, project):
    folders = f"SOURCE_DIR {project}/source BINARY_DIR {project}/source/build"
    source = f"{url} {folders} PATCH_COMMAND mkdir -p build"
    (project / "CMakeLists.txt").write_text(sample("FetchContent").replace("URL", source))
    check_cmake_project(call, project, "-DCMAKE_BUILD_TYPE=Release")


def test_bazel_from_git(call, url, project):
    for name in ("WORKSPACE", "BUILD", ".bazelrc"):
        (project / name).write_text(sample(f"# {name}\n").replace("URL", url))
    call(ROOT / "bazelw", "--batch", "run", "//:compiler", cwd=project)
    call(ROOT / "bazelw", "--batch", "clean", "--expunge", cwd=project)


def test_wheel(call, clone, venv):
    call(venv / "pip", "wheel", ".", cwd=clone)
    (wheel,) = clone.glob("xla_lite-*.whl")
    call(venv / "pip", "install", f"{wheel}[jax]", "pytest", "xprof")
    shutil.rmtree(clone)
    check_command(call, venv / "xla-lite")
    call(venv / "python", "-c", "import xla_lite.jax")
    results = venv.parent / "results.xml"
    call(venv / "pytest", "-p", "no:cacheprovider", "--junitxml", results, ROOT / "tests/python")
    check_skips(results, covered_elsewhere="needs JAX 0.11")


def test_fitting_in_a_newer_jax(call, clone, outside):
    """JAX 0.11 needs a newer Python than some distributions have."""
    call(os.environ["NEWER_PYTHON"], "-m", "venv", outside / "newer")
    venv = outside / "newer/bin"
    call(venv / "pip", "install", ".", "jax==0.12.2", "pytest", cwd=clone)
    results = outside / "newer/results.xml"
    tests = ROOT / "tests/python/test_fit.py"
    call(venv / "pytest", "-p", "no:cacheprovider", "--junitxml", results, tests)
    check_skips(results)


def test_pip_from_git(call, url, venv):
    call(venv / "pip", "install", f"git+{url}")
    check_command(call, venv / "xla-lite")
    program = f"import xla_lite; print(xla_lite.analyze({MODULE!r}).device_bytes)"
    assert call(venv / "python", "-c", program) == "12000\n"
