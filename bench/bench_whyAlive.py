"""What one attach costs a JVM that leaks, beside a bare walk of the same heap and jcmd's dump."""

import re
from statistics import median

from measure import BUILD, each_round, table
from pauses import load, running

SHAPES = {
    "local": "A list in a local variable",
    "thread": "A LinkedHashMap in a ThreadLocal",
    "shared": "A map that shares half with a queue",
    "beside": "A small map beside a large one",
    "rows": "Arrays of many sizes",
    "tangle": "An irregular graph",
}
COMMANDS = {
    "a bare walk": ["load", f"{BUILD}/bench/libbareFollow.so", "true"],
    "whyAlive": load("whyAlive", "pause=1m,file=/dev/null"),
    "`class=`": load("whyAlive", "class=Leaks$Leak,pause=1m,file=/dev/null"),
    "jcmd's heap dump": ["jcmd", "GC.heap_dump -overwrite heap.hprof"],
}
HEADS = ["Command", "All stops", "Longest ÷ bare", "All ÷ bare", "Peak", "Kept"]


def rows_for(version: int, shape: str, count: int, rounds: int = 3) -> list[list[str]]:
    """Memory is beyond the resident size before the first walk."""
    heap = f"{count // 4000}m"
    flags = [f"-Xms{heap}", f"-Xmx{heap}", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC"]
    found: dict[str, list[tuple[float, float, float, float]]] = {name: [] for name in COMMANDS}
    with running(version, *flags, "Leaks", shape, str(count)) as jvm:
        live = int(re.findall(r"ready (\d+)", jvm.log())[0]) / 2**20
        resident = jvm.megabytes("VmRSS")
        for _ in each_round(rounds):
            for name, command in COMMANDS.items():
                if version == 8 and command[0] == "jcmd":
                    command = ["dumpheap", f"{len(found[name])}.hprof"]
                pauses = jvm.cost_of(*command).pauses
                peak, kept = jvm.megabytes("VmHWM") - resident, jvm.megabytes("VmRSS") - resident
                found[name].append((max(pauses), sum(pauses), peak, kept))
    bare = median(total for _, total, _, _ in found["a bare walk"])
    rows: list[list[str]] = []
    for name, runs in found.items():
        longest, total, peak, kept = (median(column) for column in zip(*runs))
        rows.append(
            [
                "" if rows else f"{SHAPES[shape]}, {live:.0f} MB, JDK {version}",
                name,
                f"{total:.2f} s",
                f"{longest / bare:.1f}×",
                f"{total / bare:.1f}×",
                f"{peak:.0f} MB",
                f"{kept:.0f} MB",
            ]
        )
    return rows


def shapes() -> None:
    rows = [row for shape in SHAPES for row in rows_for(25, shape, 2_000_000)]
    table("Two million leaked objects", HEADS, rows)


def jdks() -> None:
    rows = [row for version in (8, 11, 17, 21) for row in rows_for(version, "shared", 2_000_000)]
    table("Two million leaked objects", HEADS, rows)


def ten_times() -> None:
    table("Twenty million leaked objects", HEADS, rows_for(25, "shared", 20_000_000, rounds=1))


PARTS = [shapes, jdks, ten_times]
