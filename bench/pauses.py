"""Measures one command against a running JVM: its time, the JVM's pauses, and the JVM's memory."""

import re
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from measure import BUILD, CLASSES, java

# JDK 8 and 11 give seconds, and later JDKs nanoseconds.
PAUSE = re.compile(r"threads were stopped: ([\d.]+) seconds|Total: (\d+) ns")


@dataclass(frozen=True)
class Cost:
    seconds: float
    pauses: list[float]  # seconds
    megabytes: float  # by which the peak of resident memory exceeds that before the command


@dataclass(frozen=True)
class Target:
    pid: int
    directory: Path

    def megabytes(self, key: str) -> float:
        lines = Path(f"/proc/{self.pid}/status").read_text().splitlines()
        return next(int(line.split()[1]) for line in lines if line.startswith(key)) / 1024

    def log(self) -> str:
        return (self.directory / "log").read_text()

    def pauses(self) -> list[float]:
        found = PAUSE.findall(self.log())
        return [float(seconds) if seconds else int(nanos) / 1e9 for seconds, nanos in found]

    def cost_of(self, *command: str) -> Cost:
        """The command is one of jattach's."""
        Path(f"/proc/{self.pid}/clear_refs").write_text("5")  # resets the peak
        resident, earlier = self.megabytes("VmRSS"), len(self.pauses())
        start = time.perf_counter()
        subprocess.run(["jattach", str(self.pid), *command], check=True, stdout=subprocess.DEVNULL)
        seconds = time.perf_counter() - start
        return Cost(seconds, self.pauses()[earlier:], self.megabytes("VmHWM") - resident)


def load(name: str, options: str) -> list[str]:
    return ["load", f"{BUILD}/{name}/lib{name}.so", "true", options]


@contextmanager
def running(version: int, *args: str) -> Iterator[Target]:
    """The program prints "ready", and then waits. Its JVM's attach listener has started."""
    log = "-XX:+PrintGCApplicationStoppedTime" if version == 8 else "-Xlog:safepoint"
    command = java(log, "-cp", CLASSES, *args, version=version)
    with (
        tempfile.TemporaryDirectory() as scratch,
        open(f"{scratch}/log", "w") as out,
        subprocess.Popen(
            command, cwd=scratch, stdin=subprocess.PIPE, stdout=out, stderr=subprocess.DEVNULL
        ) as jvm,
    ):
        try:
            target = Target(jvm.pid, Path(scratch))
            while "ready" not in target.log():
                assert jvm.poll() is None, target.log()
                time.sleep(0.05)
            target.cost_of("properties")
            yield target
        finally:
            jvm.kill()
