"""What the parts of the soak share: its two forms, and what each agent must say of a program."""

import os
import re
import struct
from pathlib import Path

import pytest
from harness import BUILD, records

FULL = os.environ.get("SOAK") == "full"

# With these options a report has every row that Team.check looks for.
OPTIONS = {
    "versionCheck": "",
    "gctest": "",
    "heapViewer": "max=1000000",
    "waiters": "top=100",
    "compiledMethodLoad": "",
    "minst": "include={main}.marker",
    "mtrace": "max=1000000",
    "heapTracker": "exact,maxDump=1000000",
    "whyAlive": "class={main}$Kept,retained=java.lang.ThreadGroup.name",
    "threadViewer": "",
    "parkers": "",
    "cpuSampler": "",
    "hprof": "heap=sites,cpu=samples,monitor=y,cutoff=0,verbose=n",
    "callWatch": "at={main}.marker,max=1000000000,depth=1",
    "slowCalls": "at={main}.marker,slower=1us",
    "offHeap": "max=1000",
    "exceptionTracker": "",
    "fieldWatch": "field={main}$Kept.written",
    "logPoint": "at={main}.marker",
    "hotSwap": "dir=.,watch",
}
# Most tests run these as a second team. A field watch keeps the whole program in the interpreter,
# and would hide from one large team all that goes wrong in compiled code.
DEBUGGERS = ["exceptionTracker", "fieldWatch", "logPoint", "hotSwap"]
AGENTS = [name for name in OPTIONS if name not in DEBUGGERS]
STREAMING = {"versionCheck", "compiledMethodLoad", "minst"}  # they write no closing report
SILENT = {"hotSwap"}  # it writes nothing until a class file changes


def full_only(test):
    test.__test__ = FULL
    return test


def size(short, full):
    return full if FULL else short


def repeats(short, full):
    """SOAK_REPEATS overrides the count."""
    return int(os.environ.get("SOAK_REPEATS", size(short, full)))


def teams(alone=True):
    """Runs a test with each team in one JVM and, in the full form, with each agent alone."""
    both = [pytest.param(AGENTS, id="profilers"), pytest.param(DEBUGGERS, id="debuggers")]
    singles = [pytest.param([name], id=name) for name in OPTIONS if alone and FULL]
    return pytest.mark.parametrize("names", both + singles)


def need(jdk, version):
    if jdk.version < version:
        pytest.skip(f"needs JDK {version}")


class Team:
    """Agents that watch one program, which calls `marker` and keeps objects of a class `Kept`."""

    def __init__(self, main, names=AGENTS, build=BUILD, **options):
        self.main, self.names, self.build = main, names, build
        self.own_options = {**OPTIONS, **options}

    def path(self, name):
        return Path.cwd() / (f"{name}.txt" if name == "hprof" else f"{name}.json")

    def library(self, name):
        return str(self.build / name / f"lib{name}.so")

    def options(self, name, more=""):
        return f"{self.own_options[name].format(main=self.main)},file={self.path(name)},{more}"

    def flags(self, more=""):
        return [f"-agentpath:{self.library(n)}={self.options(n, more)}" for n in self.names]

    def standing_by(self):
        """The flags that a JVM needs for the team to attach later."""
        return [f"-agentpath:{self.library(n)}=standby" for n in self.names if n in DEBUGGERS]

    def attach(self, jvm):
        for name in self.names:  # the period keeps those that would report once and go
            jvm.attach(self.library(name), self.options(name, "period=1h"))

    def stop(self, jvm):
        for name in self.names:
            jvm.attach(self.library(name), "stop")

    def reports(self, name):
        """The reports in an agent's file. Each line must be whole."""
        if name == "hprof":
            text = self.path(name).read_text("utf-8")
            assert re.findall(r"^([A-Z ]+) BEGIN", text, re.M) == re.findall(
                r"^([A-Z ]+) END$", text, re.M
            )
            return re.findall(
                r"^(?:SITES|CPU SAMPLES) BEGIN.*?^CPU SAMPLES END$", text, re.M | re.S
            )
        return [record for record in records(self.path(name)) if "cause" in record]

    def have_reported(self):
        """For polling, while reports are being written."""
        ends = {name: b'"cause":"request"' for name in set(self.names) - STREAMING - SILENT}
        ends = {name: b"CPU SAMPLES END" if name == "hprof" else end for name, end in ends.items()}
        return all(
            re.search(re.escape(end) + b".*\n", self.path(name).read_bytes())
            for name, end in ends.items()
        )

    def check_whole(self, *causes):
        for name in self.names:
            reports = self.reports(name)
            if name == "hprof":
                assert len(reports) == len(causes)
            elif name not in STREAMING | SILENT:
                assert tuple(report["cause"] for report in reports) == causes, name

    def count(self, name):
        """What an agent says of the program: the calls of marker, each of which writes the field
        of a new Kept, or the live Kept."""
        kept = f"L{self.main.replace('.', '/')}$Kept;"
        if name == "minst":
            return sum(r["method"] == "marker" for r in records(self.path(name)))
        last = self.reports(name)[-1]
        if name == "mtrace":
            methods = [method for row in last["classes"] for method in row["methods"]]
            (marker,) = [method for method in methods if method["method"] == "marker"]
            assert marker["calls"] == marker["returns"]
            return marker["calls"]
        if name == "slowCalls":
            return last["methods"][0]["calls"]
        if name in ("logPoint", "fieldWatch", "callWatch"):
            return last["points"][0]["count"]
        if name == "heapViewer":
            return sum(row["objects"] for row in last["classes"] if row["class"] == kept)
        if name == "whyAlive":
            return last["objects"]
        if name == "heapTracker":
            rows = [row for row in last["sites"] if row["class"] == kept and row["stack"]]
            return sum(row["live_objects"] for row in rows)
        row = rf"% +\d+ +(\d+) +\d+ +\d+ +\d+ {re.escape(self.main)}\$Kept$"
        return sum(map(int, re.findall(row, last, re.M)))

    def check(self, *causes, calls=1000, kept=1000):
        """Each agent made whole reports for just these causes, and the last has exact numbers."""
        self.check_whole(*causes)
        right = dict(minst=calls, mtrace=calls, heapViewer=kept, heapTracker=kept, hprof=kept)
        right |= dict(whyAlive=kept, logPoint=calls, fieldWatch=calls)
        right |= dict(callWatch=calls, slowCalls=calls)
        right = {name: right[name] for name in self.names if name in right}
        assert {name: self.count(name) for name in right} == right
        for name in STREAMING.intersection(self.names):
            assert self.path(name).stat().st_size > 0, name

    def check_workout(self, *causes, rounds=1):
        self.check(*causes, calls=1000 * rounds)
        if "gctest" in self.names:
            assert self.reports("gctest")[-1]["pauses"] >= rounds
        if "offHeap" in self.names:
            sites = self.reports("offHeap")[-1]["sites"]
            buffers = [row for row in sites if row["kind"] == "direct" and "Workout" in row["at"]]
            assert [(row["count"], row["bytes"]) for row in buffers] == [(rounds, 4096 * rounds)]
        if "waiters" in self.names:
            top = self.reports("waiters")[-1]["top"]
            assert [row["contends"] for row in top if "$Gate" in row["class"]] == [rounds]


class Famine:
    """Steers tests/native/starve.c, which fails the allocations of the agents in a build."""

    def __init__(self, build=BUILD):
        self.file = Path.cwd() / "famine"
        self.file.write_bytes(struct.pack("II1024s", 0, 0, bytes(build)))
        preload = BUILD / "tests/native/libstarve.so"
        self.env = {"LD_PRELOAD": str(preload), "STARVE_FILE": str(self.file)}

    def fail_one_in(self, count):
        with open(self.file, "r+b") as file:
            file.write(struct.pack("I", count))

    @property
    def failures(self):
        return struct.unpack_from("II", self.file.read_bytes())[1]
