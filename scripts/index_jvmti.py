"""Prints docs/jvmti-index.md: where each JVMTI function and event is used."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SPECIFICATION = "https://docs.oracle.com/en/java/javase/25/docs/specs/jvmti.html"
AGENTS = re.findall(r"^(\w+) +(\w+)", (ROOT / "agents.txt").read_text(), re.M)
PLACES = [f"course/{path.name}" for path in sorted(ROOT.glob("course/[0-9]*"))]
PLACES += [name for name, kind in AGENTS if kind == "common"]
PLACES += ["course/examples", "agent_util"]
PLACES += [name for name, kind in AGENTS if kind != "common"]
MOST = 3  # places in a row
# The build's headers may be as old as JDK 11's.
NEWER_FUNCTIONS = {"SuspendAllVirtualThreads", "ResumeAllVirtualThreads", "ClearAllFramePops"}
NEWER_EVENTS = {"VirtualThreadStart", "VirtualThreadEnd"}
DEPRECATED = "IterateOver"  # starts the names of JVMTI 1.0's four heap functions


def event_name(constant: str) -> str:
    return constant.title().replace("_", "").replace("Vm", "VM")


def declared(header: str) -> tuple[set[str], set[str]]:
    """The events, and the functions that are not deprecated."""
    events = {*re.findall(r"^ +jvmtiEvent\w+ ([A-Z]\w+);", header, re.M)}
    functions = {*re.findall(r"^ +jvmtiError \(JNICALL \*(\w+)\)", header, re.M)}
    current = {name for name in functions if not name.startswith(DEPRECATED)}
    return events | NEWER_EVENTS, current | NEWER_FUNCTIONS


def uses(pattern: str) -> dict[str, dict[str, Path]]:
    """For each name that the pattern finds, the first file of each place that has it."""
    found: dict[str, dict[str, Path]] = {}
    for place in PLACES:
        for path in sorted((ROOT / place).rglob("*.c")):
            for name in re.findall(pattern, path.read_text("utf-8")):
                found.setdefault(name, {}).setdefault(place, path.relative_to(ROOT))
    return found


def print_table(kind: str, names: set[str], found: dict[str, dict[str, Path]]) -> None:
    print(f"\n## {kind}s\n\n| {kind} | Shown in |\n|---|---|")
    for name in sorted(names):
        links = [
            f"[{path.name if place == 'course/examples' else place}](../{path.as_posix()})"
            for place, path in found.get(name, {}).items()
        ]
        print(f"| [`{name}`]({SPECIFICATION}#{name}) | {', '.join(links[:MOST]) or 'nowhere'} |")


def main() -> None:
    """The argument, if there is one, is the home of the JDK whose header lists the names."""
    home = sys.argv[1:] or [subprocess.check_output(ROOT / "agent_util/find-jdk", text=True)]
    events, functions = declared(Path(home[0].strip(), "include/jvmti.h").read_text("utf-8"))
    print(
        "# JVMTI index\n\n"
        "Every event, and every function but the four deprecated ones of JVMTI 1.0. A name\n"
        f"leads to the [specification]({SPECIFICATION}),\n"
        "and up to three places that use it follow, first those in the\n"
        "[course](../course/README.md).\n"
        "`python3 scripts/index_jvmti.py > docs/jvmti-index.md` writes this page."
    )
    constants = uses(r"\b(?:JVMTI|AGENT)_EVENT_(\w+)")
    print_table("Event", events, {event_name(name): files for name, files in constants.items()})
    # JNI is called in the same way, and has a few of the same names.
    print_table("Function", functions, uses(r"(?<!jni)\)\s*->(\w+)\("))


if __name__ == "__main__":
    main()
