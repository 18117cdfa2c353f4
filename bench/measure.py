"""Times whole processes side by side. Rounds are interleaved, so drift touches all alike."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("AGENTS_BUILD", "build")
WORKLOADS = ROOT / "bench" / "workloads"
JARS = Path("/usr/share/java")
CLASSES = str(BUILD / "bench" / "programs.jar")

Command = list[str]


@dataclass(frozen=True)
class Workload:
    args: Command
    package: str  # of the application's own classes


RHINO = Workload(
    ["-cp", f"{JARS}/js.jar", "org.mozilla.javascript.tools.shell.Main", f"{WORKLOADS}/words.js"],
    "org.mozilla.",
)
H2 = Workload(
    ["-cp", f"{JARS}/h2.jar", "org.h2.tools.RunScript", "-url", "jdbc:h2:mem:"]
    + ["-script", f"{WORKLOADS}/orders.sql"],
    "org.h2.",
)
JAVAC = Workload(
    ["-m", "jdk.compiler/com.sun.tools.javac.Main", "-d", "."]
    + sorted(map(str, ROOT.glob("tests/java/cases/*.java"))),
    "com.sun.tools.javac.",
)
REAL = {"Rhino": RHINO, "H2": H2, "javac": JAVAC}


def in_four_threads(workload: Workload) -> Workload:
    jar, main, *rest = (
        workload.args[1:] if workload.args[0] == "-cp" else ["", "", *workload.args[2:]]
    )
    entry = [jar, main, "main"] if jar else [".", "com.sun.tools.javac.Main", "compile"]
    return Workload(["-cp", CLASSES, "Together", *entry, *rest], workload.package)


def shortened(workload: Workload, divisor: int) -> Workload:
    """Rhino with that part of its words."""
    script = (WORKLOADS / "words.js").read_text().replace("400000", str(400000 // divisor))
    return Workload([*workload.args[:-1], "-e", script], workload.package)


FOUR = {
    "A quarter of Rhino in each of four threads": in_four_threads(shortened(RHINO, 4)),
    "H2 in four threads": in_four_threads(H2),
    "javac in four threads": in_four_threads(JAVAC),
}
HELLO = ["-cp", CLASSES, "Hello"]


@dataclass(frozen=True)
class Sample:
    seconds: float
    megabytes: float  # peak resident memory
    stdout: str


@cache
def jdk(version: int = 25) -> Path:
    return Path(
        subprocess.check_output([ROOT / "scripts/install-jdks", str(version)], text=True)[:-1]
    )


def java(*args: str, version: int = 25) -> Command:
    return [str(jdk(version) / "bin/java"), *args]


def agent(name: str, options: str = "") -> str:
    return f"-agentpath:{BUILD}/{name}/lib{name}.so" + (f"={options}" if options else "")


def bare(name: str, options: str = "") -> str:
    """One of the agents here that do the least possible."""
    return f"-agentpath:{BUILD}/bench/libbare{name}.so" + (f"={options}" if options else "")


def run(command: Command) -> Sample:
    """Runs a command once, in a scratch directory."""
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile("w+") as out:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=scratch, stdout=out, stderr=subprocess.STDOUT)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
        out.seek(0)
        if status != 0:
            sys.exit(f"{' '.join(command)} failed:\n{out.read()[-2000:]}")
        return Sample(seconds, usage.ru_maxrss / 1024, out.read())


def each_round(rounds: int) -> range:
    """BENCH_ROUNDS overrides the number of rounds."""
    return range(int(os.environ.get("BENCH_ROUNDS", rounds)))


def samples(commands: dict[str, Command], rounds: int) -> dict[str, list[Sample]]:
    found: dict[str, list[Sample]] = {name: [] for name in commands}
    for _ in each_round(rounds):
        for name, command in commands.items():
            found[name].append(run(command))
    return found


def table(title: str, heads: list[str], rows: list[list[str]]) -> None:
    """Prints Markdown, as docs/speed/ holds it."""
    print()
    for row in [[title, *heads], ["---"] * (len(heads) + 1), *rows]:
        print("| " + " | ".join(row) + " |", flush=True)


def compare(title: str, commands: dict[str, Command], rounds: int = 7) -> None:
    """Prints medians over the rounds. A ratio is to the first command, in the same round."""
    found = samples(commands, rounds)
    base = next(iter(found.values()))
    rows = []
    for name, runs in found.items():
        ratios = sorted(run.seconds / plain.seconds for run, plain in zip(runs, base))
        quarter = len(ratios) // 4
        spread = f"{ratios[quarter]:.2f} to {ratios[-1 - quarter]:.2f}"
        rows.append(
            [
                name,
                f"{median(run.seconds for run in runs):.3f} s",
                f"{median(ratios):.2f}×",
                spread if runs is not base and len(runs) > 1 else "",
                f"{median(run.megabytes for run in runs):.0f} MB",
            ]
        )
    table(title, ["Time", "Ratio", "Middle half", "Peak memory"], rows)
