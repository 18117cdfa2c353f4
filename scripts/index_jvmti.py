"""Prints docs/jvmti-index.md: where each JVMTI function and event is used."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SPECIFICATION = "https://docs.oracle.com/en/java/javase/25/docs/specs/jvmti.html"
PLACES = """template versionCheck heapViewer gctest waiters compiledMethodLoad minst mtrace
    heapTracker agent_util instrument hprof elephantTracks""".split()
MOST = 3  # places in a row


def event_name(constant: str) -> str:
    return constant.title().replace("_", "").replace("Vm", "VM")


def uses(pattern: str) -> dict[str, dict[str, Path]]:
    """For each name that the pattern finds, the first file of each place that has it."""
    found: dict[str, dict[str, Path]] = {}
    for place in PLACES:
        for path in sorted((ROOT / place).rglob("*.c")):
            for name in re.findall(pattern, path.read_text("utf-8")):
                found.setdefault(name, {}).setdefault(place, path.relative_to(ROOT))
    return found


def print_table(kind: str, found: dict[str, dict[str, Path]]) -> None:
    print(f"\n## {kind}s\n\n| {kind} | Shown in |\n|---|---|")
    for name, files in sorted(found.items()):
        links = [f"[{place}](../{path})" for place, path in files.items()]
        print(f"| `{name}` | {', '.join(links[:MOST])} |")


def main() -> None:
    print(
        "# JVMTI index\n\n"
        "Each function and event that this project uses, with up to three places that show it, in\n"
        f"the [course's](course.md) order. The [specification]({SPECIFICATION})\n"
        "has them all. `python3 scripts/index_jvmti.py > docs/jvmti-index.md` writes this page."
    )
    events = uses(r"\b(?:JVMTI|AGENT)_EVENT_(\w+)")
    print_table("Event", {event_name(constant): files for constant, files in events.items()})
    print_table("Function", uses(r"\(\*(?:jvmti|env)\)\s*->(\w+)"))


if __name__ == "__main__":
    main()
