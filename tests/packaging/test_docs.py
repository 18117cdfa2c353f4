"""The manual: its commands run, its links lead somewhere, and its index is current."""

import os
import re
from pathlib import Path

import pytest
from harness import BUILD, ROOT, build_jdk, command

PAGES = sorted(
    path
    for pattern in ("README.md", "*/README.md", "[ei]*/*/README.md", "docs/**/*.md")
    for path in ROOT.glob(pattern)
)
CONSOLE = re.compile(r"^```console\n(.*?)^```", re.M | re.S)


def page_id(path):
    return str(path.relative_to(ROOT))


def shapes(output):
    """The lines, without what varies from run to run: numbers and the spaces that align them."""
    lines = [re.sub(r"\b[\da-fx]*\d[\da-f.]*|\d|\s", "", line) for line in output.splitlines()]
    return [line for line in lines if line not in ("", "...")]


def mirror_the_project():
    """So that the commands find all that they name, and what they write stays out of it."""
    Path("build").mkdir()
    Path("scripts").symlink_to(ROOT / "scripts")
    Path("build/examples").symlink_to(BUILD / "examples")
    for sample in ROOT.glob("*/Sample.java"):
        Path(sample.parent.name).symlink_to(sample.parent)
        Path("build", sample.parent.name).symlink_to(BUILD / sample.parent.name)


@pytest.mark.parametrize("page", [p for p in PAGES if CONSOLE.search(p.read_text())], ids=page_id)
def test_commands_give_what_the_page_shows(page):
    mirror_the_project()
    home = build_jdk().home
    env = {**os.environ, "JAVA_HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
    for block in CONSOLE.findall(page.read_text()):
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            status = 1 if line.startswith("scripts/exercise check") else 0  # none is solved
            result = command("bash", "-o", "pipefail", "-c", line, env=env, status=status)
            got = shapes(result.stdout + result.stderr)
            # Which of the JDK's own classes and threads appear depends on the JDK.
            missing = [shape for shape in shapes(shown) if shape not in got]
            assert len(missing) <= len(shapes(shown)) // 3, (line, missing, result.stdout[-3000:])


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=page_id)
@pytest.mark.quick
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.S)
    for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


@pytest.mark.quick
def test_the_index_is_current_and_has_no_gap(newest_jdk):
    index = command("python3", ROOT / "scripts/index_jvmti.py", newest_jdk.home).stdout
    assert index == (ROOT / "docs/jvmti-index.md").read_text()
    assert "#IterateThroughHeap) | [heapViewer](../heapViewer/heapViewer.c)" in index
    assert not re.findall(r"`(\w+)`.*nowhere", index) and "FindClass" not in index
    assert index.count("| [`") == 34 + 147
