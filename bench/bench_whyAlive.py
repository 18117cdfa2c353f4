"""What one attach costs a JVM that leaks: its stops, from the JVM's own log, and its memory."""

import os
import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

from measure import BUILD, CLASSES, Command, each_round, java, table

VERSION = int(os.environ.get("BENCH_JDK", 25))
STOP = re.compile(r"At safepoint: (\d+) ns|threads were stopped: ([\d.]+) seconds")
SHAPES = {
    "local": "A list in a local variable",
    "thread": "A LinkedHashMap in a ThreadLocal",
    "shared": "A map that shares half with a queue",
    "beside": "A small map beside a large one",
    "rows": "Arrays of many sizes",
    "tangle": "An irregular graph",
}


@dataclass(frozen=True)
class Cost:
    longest: float  # seconds
    total: float
    peak: float  # megabytes of resident memory, beyond those before
    kept: float


@dataclass(frozen=True)
class Jvm:
    pid: int
    log: Path
    live: float  # megabytes

    def megabytes(self, key: str) -> float:
        status = Path(f"/proc/{self.pid}/status").read_text()
        return int(re.findall(rf"{key}:\s+(\d+)", status)[0]) / 1024

    def cost(self, command: Command) -> Cost:
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")  # forgets the peak
        before, logged = self.megabytes("VmRSS"), len(self.log.read_text())
        subprocess.run(["jattach", str(self.pid), *command], check=True, capture_output=True)
        time.sleep(0.2)
        found = STOP.findall(self.log.read_text()[logged:])
        stops = [int(nanos) / 1e9 if nanos else float(seconds) for nanos, seconds in found]
        peak, kept = self.megabytes("VmHWM") - before, self.megabytes("VmRSS") - before
        return Cost(max(stops), sum(stops), peak, kept)


@contextmanager
def leaking(shape: str, count: int) -> Iterator[Jvm]:
    with tempfile.TemporaryDirectory() as scratch:
        log, heap = Path(scratch, "stops.log"), f"{count // 2000}m"
        flags = [f"-Xms{heap}", f"-Xmx{heap}", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC"]
        if VERSION > 8:
            flags += [f"-Xlog:safepoint:file={log}"]
        else:
            flags += [f"-Xloggc:{log}", "-XX:+PrintGCApplicationStoppedTime"]
        command = java(*flags, "-cp", CLASSES, "Leaks", shape, str(count), version=VERSION)
        with subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        ) as process:
            assert process.stdout and process.stdin
            yield Jvm(process.pid, log, int(process.stdout.readline()) / 2**20)
            process.communicate()


def why_alive(options: str) -> Command:
    return ["load", f"{BUILD}/whyAlive/libwhyAlive.so", "true", f"{options}file=/dev/null"]


def rows_for(shape: str, count: int) -> list[list[str]]:
    with leaking(shape, count) as jvm:
        commands = {
            "whyAlive": why_alive(""),
            "class=": why_alive("class=Leaks$Leak,"),
            "a bare walk": ["load", f"{BUILD}/bench/libbareFollow.so", "true"],
        }
        costs: dict[str, list[Cost]] = {name: [] for name in commands}
        for _ in each_round(2):
            for name, command in commands.items():
                costs[name].append(jvm.cost(command))
        costs["jcmd GC.heap_dump"] = [jvm.cost(["jcmd", f"GC.heap_dump {jvm.log}.hprof"])]
    bare = median(cost.total for cost in costs["a bare walk"])
    return [
        [
            f"{SHAPES[shape]}, {jvm.live:.0f} MB" if name == "whyAlive" else "",
            name,
            f"{median(cost.total for cost in runs):.2f} s",
            f"{median(cost.longest for cost in runs) / bare:.1f}×",
            f"{median(cost.total for cost in runs) / bare:.1f}×",
            f"{max(cost.peak for cost in runs):.0f} MB",
            f"{max(cost.kept for cost in runs):.0f} MB",
        ]
        for name, runs in costs.items()
    ]


HEADS = ["", "All stops", "Longest, to a bare walk", "All, to a bare walk", "Peak", "Kept"]


def two_million() -> None:
    table(
        "Two million leaked", HEADS, [row for shape in SHAPES for row in rows_for(shape, 2000000)]
    )


def twenty_million() -> None:
    table("Twenty million leaked", HEADS, rows_for("shared", 20000000))


PARTS = [two_million, twenty_million]
