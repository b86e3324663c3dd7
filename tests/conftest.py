"""What both suites share, and --quick, with which scripts/test-quick chooses among their tests."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
from harness import PROGRAM, ROOT

# The process that gathers the workers' results needs it too, to rebuild the package's warnings.
os.environ["IRRADIA_LIBRARY"] = str(PROGRAM.with_name("libirradia.so.1"))

# The optional extras are among the tests' own requirements.
os.environ.setdefault("IRRADIA_PYTHON", sys.executable)

# They are in so many paths that they name no subject.
COMMON_WORDS = {"", "c", "cli", "file", "h", "irradia", "md", "py", "src", "test"}


@pytest.fixture(scope="session")
def test_data():
    """The folder of public scenes and reference pictures."""
    folder = Path(os.environ.get("IRRADIA_TEST_DATA", ROOT.parent / "shared")).resolve()
    if not (folder / "assets").is_dir():
        pytest.skip(f"there is no test data in {folder}; set IRRADIA_TEST_DATA")
    return folder


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="choose tests by what has changed")


def changed_files(root):
    """The files that differ from the last commit, or else those that it changed."""

    def git(*arguments):
        result = subprocess.run(["git", *arguments], cwd=root, capture_output=True, text=True)
        return [Path(line) for line in result.stdout.splitlines()]

    edited = git("diff", "--name-only", "HEAD") + git("ls-files", "--others", "--exclude-standard")
    return edited or git("diff", "--name-only", "HEAD~")


def subjects(path):
    return {word.removesuffix("s") for word in re.split(r"[\W_]", str(path))} - COMMON_WORDS


def quick_choice(items, root):
    """A test file runs in full if its name shares a word with a changed path. Elsewhere, the first
    case of each test runs, unless the test is marked as slow."""
    changed = set().union(*map(subjects, changed_files(root)))
    seen = set()
    for item in items:
        function = (item.path, item.originalname)
        is_sample = function not in seen and not item.get_closest_marker("slow")
        seen.add(function)
        if is_sample or subjects(item.path.name) & changed:
            yield item


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        chosen = list(quick_choice(items, config.rootpath))
        config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
        items[:] = chosen
