import re
import subprocess
from pathlib import Path
from statistics import median

from measure import BUILD, CLASSES, HELLO, agent, compare, java, run, samples, table


def resident_megabytes(pid: int) -> float:
    return int(re.findall(r"VmRSS:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) / 1024


def ten_million(version: int = 25) -> None:
    """Each way of counting is sent by jattach to the same JVM."""
    heap = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseG1GC"]
    command = java(*heap, "-cp", CLASSES, "TimedHeap", "2500000", version=version)
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
    ) as jvm:
        assert jvm.stdout and jvm.stdout.readline() == b"ready\n"
        attach = ["jattach", str(jvm.pid)]
        empty = [*attach, "load", f"{BUILD}/bench/libemptyWalk.so", "true"]
        ours = [*attach, "load", f"{BUILD}/heapViewer/libheapViewer.so", "true", "file=/dev/null"]
        run(empty)
        before = resident_megabytes(jvm.pid)
        run(ours)
        growth = resident_megabytes(jvm.pid) - before
        found = samples(
            {
                "a collection and an empty walk": empty,
                "the same, with the classes tagged": [*empty, "tagged"],
                "heapViewer": ours,
                "`jcmd GC.class_histogram`": [*attach, "jcmd", "GC.class_histogram"],
            },
            rounds=5,
        )
    times = {name: median(sample.seconds for sample in runs) for name, runs in found.items()}
    base = next(iter(times.values()))
    rows = [[name, f"{time:.3f} s", f"{time / base:.2f}×"] for name, time in times.items()]
    table(f"Ten million objects, JDK {version}", ["Time", "Ratio"], rows)
    print(f"\nThe first heapViewer report added {growth:.1f} MB to the JVM's resident memory.")


def ten_million_on_17() -> None:
    ten_million(17)


def startup() -> None:
    commands = {"no agent": java(*HELLO), "heapViewer": java(agent("heapViewer"), *HELLO)}
    compare("Hello world, with the report", commands, rounds=41)


PARTS = [ten_million, ten_million_on_17, startup]
