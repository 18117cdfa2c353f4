"""What the tests of jvmtiCheck share."""

import re
from pathlib import Path

from harness import BUILD, agent, build_jdk, records

HERE = Path(__file__).parent
MISTAKES = BUILD / "tests/jvmtiCheck/libmistakes.so"
JDK_HEADERS = [f"-isystem{build_jdk().home}/include{more}" for more in ("", "/linux")]
CHECKER = agent("jvmtiCheck", "file=found.json")


def making(mistake, library=MISTAKES):
    return f"-agentpath:{library}={mistake}"


def line_of(mistake):
    """The place that mistakes.c marks with this word."""
    lines = (HERE / "mistakes.c").read_text().splitlines()
    marks = [re.findall(r"\S.*/\* ([a-z -]+) \*/$", line) for line in lines]
    (number,) = [n for n, mark in enumerate(marks, 1) if mark and mistake in mark[0].split()]
    return f"(mistakes.c:{number})"


def found(kind="finding", path="found.json"):
    return [record for record in records(Path(path)) if record["type"] == kind]


def checked_libraries(path="found.json"):
    return found("summary", path)[-1]["libraries"]
