"""The manual: its commands run, its links lead somewhere, and its index is current."""

import os
import re
from pathlib import Path

import pytest
from harness import BUILD, ROOT, command
from matrix import JDKS

PATTERNS = "README.md", "*/README.md", "agent_util/*/*/README.md", "docs/**/*.md", "course/**/*.md"
PAGES = sorted({path for pattern in PATTERNS for path in ROOT.glob(pattern)})
CONSOLE = re.compile(r"^```console\n(.*?)^```", re.M | re.S)

PAGES_JDK = 17  # which frames of the JDK a stack has depends on the version

# The parts of a line whose numbers vary from run to run. All other numbers must be as shown.
VARYING = [
    # Times, shares of time, and how often threads happened to meet.
    r"[\d.]+ m?s\b|[\d.]+%( +[\d.]+ )?|\d+ (parks|contends|samples|not walked)|GC pauses: \d+",
    r"CPU TIME \(ms\) BEGIN .*",
    r'"pid":\d+,"time":"[^"]*"',
    # What includes the JDK's own objects, lines, threads and version.
    r"What holds the heap: .*",
    r"Total of \d+ objects|^[ \d]+\[[BJ]$|\"bytes\":\d+,\"objects\":\d+",
    r"^(elephantTracks|sample.trace|Allocated|Live at the \w+):.*|^\d+ records over.*",
    r"^[ \d.-]+(\[B|Ljava/lang/Class;|\(the initial heap\))$|\(3 of \d+\)",
    r"at (java|jdk)\..*|#[\da-f]+|\d+ threads started|JVMTI Version.*",
    # The sizes of the whole process.
    r"^ +[\d.]+ MB  .*",
    # Exercises, whose programs are made at random.
    r"on_exception\+.*",
]


def page_id(path):
    return str(path.relative_to(ROOT))


def comparable(output):
    """The lines, with # for each number that varies, and without the spaces that align them."""

    def hide_numbers(match):
        return re.sub(r"\b[\da-fx]*\d[\da-f.]*|\d", "#", match[0])

    output = re.sub(r"\w{3} \w{3} +\d+ [\d:]{8} \d{4}", "DATE", output)
    lines = [re.sub(r"@[\da-f]{5,8}\b", "@HASH", line) for line in output.splitlines()]
    for pattern in VARYING:
        lines = [re.sub(pattern, hide_numbers, line) for line in lines]
    return [re.sub(r"\s", "", line) for line in lines if line.strip() not in ("", "...")]


def mirror_the_project():
    """So that the commands find all that they name, and what they write stays out of it."""
    Path("build").mkdir()
    Path("scripts").symlink_to(ROOT / "scripts")
    Path("course").symlink_to(ROOT / "course")
    Path("build/course").symlink_to(BUILD / "course")
    for sample in ROOT.glob("*/Sample.java"):
        Path(sample.parent.name).symlink_to(sample.parent)
        Path("build", sample.parent.name).symlink_to(BUILD / sample.parent.name)


@pytest.mark.parametrize("page", [p for p in PAGES if CONSOLE.search(p.read_text())], ids=page_id)
def test_commands_give_what_the_page_shows(page):
    mirror_the_project()
    home = next((jdk.home for jdk in JDKS if jdk.version == PAGES_JDK), None)
    if not home:
        pytest.skip(f"the pages show JDK {PAGES_JDK}")
    env = {**os.environ, "JAVA_HOME": str(home), "PATH": f"{home}/bin:{os.environ['PATH']}"}
    for block in CONSOLE.findall(page.read_text()):
        for line, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            status = 1 if line.startswith("scripts/exercise check") else 0  # none is solved
            result = command("bash", "-o", "pipefail", "-c", line, env=env, status=status)
            got = comparable(result.stdout + result.stderr)
            missing = [line for line in comparable(shown) if line not in got]
            assert not missing, (line, missing, result.stdout[-3000:])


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
    assert "#SetHeapSamplingInterval) | [heapTracker](../heapTracker/heapTracker.c)" in index
    assert not re.findall(r"`(\w+)`.*nowhere", index) and "FindClass" not in index
    assert index.count("| [`") == 34 + 147
