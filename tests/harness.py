"""Runs real JVMs with the agents, and reads what they write."""

import json
import os
import re
import subprocess
import time
from functools import cache, cached_property
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / os.environ.get("AGENTS_BUILD", "build")
CLASSES = BUILD / "test-classes"  # all of tests/java
WORKLOADS = ROOT / "bench" / "workloads"
JARS = Path("/usr/share/java")
PATIENCE = int(os.environ.get("TEST_PATIENCE", 180))  # seconds: only a hang takes this long

# Each agent's kind, and the agents that take the common options.
AGENTS = dict(re.findall(r"^(\w+) +(\w+)", (ROOT / "agents.txt").read_text(), re.M))
COMMON_AGENTS = sorted(name for name, kind in AGENTS.items() if kind == "common")
# For each start of a new project: a text that it writes about its sample, and the options for that.
LINES = re.findall(r"^(\w+) +common +(.*?)(?: \| (.*))?$", (ROOT / "agents.txt").read_text(), re.M)
ON_SAMPLE = {name: (text, f"{needed},file=report.txt".lstrip(",")) for name, text, needed in LINES}
ON_SAMPLE["hello"] = "blocked on LSample$Printer;", ""
ON_SAMPLE["hprof"] = "Sample.isPrime", "cpu=times,file=report.txt"
ON_SAMPLE["elephantTracks"] = "Sample$Node", "namesFile=report.txt"
COLLECTORS = {
    "Serial": ["-XX:+UseSerialGC"],
    "Parallel": ["-XX:+UseParallelGC"],
    "G1": ["-XX:+UseG1GC"],
    "ZGC": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseZGC"],
    "Shenandoah": ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseShenandoahGC"],
}
# Small real programs: the arguments, and the oldest JDK that runs them.
REAL_PROGRAMS = {
    "rhino": (
        ["-cp", JARS / "js.jar", "org.mozilla.javascript.tools.shell.Main", "-e"]
        + ["var s = 0; for (var i = 0; i < 1000; i++) s += ('' + i).length; print(s)"],
        8,
    ),
    "h2": (
        ["-cp", JARS / "h2.jar", "org.h2.tools.Shell", "-url", "jdbc:h2:mem:", "-sql"]
        + ["SELECT SUM(x) FROM SYSTEM_RANGE(1, 1000)"],
        11,
    ),
}
LIBRARIES = {"elephantTracks": "ElephantTracks"}  # those not named as their directories are
TROUBLE = re.compile(
    r"ERROR|WARNING(?! ?: (A JVM TI agent|If a serv|Dynamic load))|FATAL|Warning:|\[.*\]\[warning"
    r"|.*HPROF ERROR"
)


def library(name):
    return BUILD / name / f"lib{LIBRARIES.get(name, name)}.so"


def agent(name, options=""):
    """The JVM argument that loads an agent."""
    return f"-agentpath:{library(name)}" + (f"={options}" if options else "")


def command(*args, status=0, **kwargs):
    """Runs a command, and asserts its exit status unless that is None."""
    result = subprocess.run(
        list(map(str, args)), capture_output=True, encoding="utf-8", timeout=PATIENCE, **kwargs
    )
    assert status in (None, result.returncode), (result.stdout[-2000:], result.stderr[-4000:])
    return result


def assert_no_trouble(text):
    """No error from an agent, and no complaint from -Xcheck:jni."""
    assert not [line for line in text.splitlines() if TROUBLE.match(line)], text[-4000:]


def records(text):
    """The JSON records in an agent's file, or among a program's output."""
    if isinstance(text, Path):
        return [json.loads(line) for line in text.read_text("utf-8").splitlines()]
    return [json.loads(line) for line in text.splitlines() if line.startswith('{"agent"')]


def wait_for(condition):
    """Polls until the condition gives something true, and returns that."""
    limit = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < limit, "waited in vain"
        time.sleep(0.02)
    return value


@cache
def accepts(java, *flags):
    return command(java, *flags, "-version", status=None).returncode == 0


class Checker:
    """Puts jvmtiCheck in front of the agents, so that every test also looks for misuse of JVMTI.
    The older JDKs run without it, so that the agents are tested both ways, unless TEST_CHECK=all.
    """

    directory = None  # for the present test's findings; conftest.py sets it

    def flags(self, jdk, args):
        is_wanted = jdk.version >= 21 or os.environ.get("TEST_CHECK") == "all"
        if not (self.directory and is_wanted) or any("jvmtiCheck" in str(arg) for arg in args):
            return []
        return [agent("jvmtiCheck", f"file={self.directory}/%p.json")]

    def findings(self):
        lines = [line for path in self.directory.iterdir() for line in path.open(errors="replace")]
        findings = [line for line in lines if '"type":"finding"' in line]
        return [line for line in findings if '"library":"libjdwp.so"' not in line]  # it has leaks


checker = Checker()


class Jdk:
    def __init__(self, home):
        self.home = Path(home)

    def tool(self, name):
        return self.home / "bin" / name

    @cached_property
    def version(self):
        text = command(self.tool("java"), "-version").stderr
        return int(re.search(r'version "(?:1\.)?(\d+)', text)[1])

    def has(self, flags):
        return accepts(self.tool("java"), *flags)

    @cached_property
    def collectors(self):
        return [name for name, flags in COLLECTORS.items() if self.has(flags)]

    def scrub(self, text):
        """Drops what -Xcheck:jni says of JDK 8's own libraries, with or without an agent."""
        own = "WARNING in native method: JNI call made without checking exceptions when required"
        return re.sub(f"{own} .*\n(\t.*\n)*", "", text) if self.version == 8 else text

    def translate(self, argument):
        """A JDK for another platform has its own paths."""
        return argument

    def java(self, *args):
        flags = ["-Xcheck:jni", *map(self.translate, checker.flags(self, args)), "-cp", CLASSES]
        return list(map(str, [self.tool("java"), *flags, *args]))

    def run(self, *args, status=0, clean=True, **kwargs):
        """Runs java to its end. A clean run with status 0 must print no error."""
        result = command(*self.java(*args), status=status, **kwargs)
        result.stdout = self.scrub(result.stdout)
        if clean and status == 0:
            assert_no_trouble(result.stdout + result.stderr)
        return result

    def launch(self, directory, *args, **kwargs):
        return LiveJvm(self, directory, *args, **kwargs)


class LiveJvm:
    """A JVM to attach to. Its program prints "ready", and ends when its stdin does."""

    def __init__(self, jdk, directory, *args, **kwargs):
        directory.mkdir()
        self.jdk, self.directory, self.commands = jdk, directory, 0
        with open(directory / "stdout", "w") as out, open(directory / "stderr", "w") as err:
            self.process = subprocess.Popen(
                jdk.java(*args),
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                cwd=directory,
                text=True,
                **kwargs,
            )
        self.pid = self.process.pid

    @property
    def stdout(self):
        return self.jdk.scrub((self.directory / "stdout").read_text("utf-8"))

    @property
    def stderr(self):
        return (self.directory / "stderr").read_text("utf-8")

    def expect(self, text):
        wait_for(lambda: self.process.poll() is not None or text in self.stdout)
        assert text in self.stdout, self.stdout[-2000:] + self.stderr

    def tell(self, line):
        """Sends a command, and waits for the program to print "done N" for it."""
        self.commands += 1
        print(line, file=self.process.stdin, flush=True)
        self.expect(f"done {self.commands}\n")

    def attach_command(self, name, options=""):
        return [str(ROOT / "scripts/attach"), str(self.pid), name, options]

    def attach(self, name, options="", status=0, **kwargs):
        assert self.process.poll() is None, self.stdout[-2000:] + self.stderr[-4000:]
        return command(*self.attach_command(name, options), status=status, **kwargs)

    def finish(self, clean=True):
        """Lets the program end by itself, and returns its stdout."""
        self.process.stdin.close()
        assert self.process.wait(PATIENCE) == 0, self.stdout[-2000:] + self.stderr
        if clean:
            assert_no_trouble(self.stdout + self.stderr)
        return self.stdout


@cache
def build_jdk():
    return Jdk(command(ROOT / "agent_util/find-jdk").stdout.strip())


def compile_programs():
    sources = list(ROOT.glob("tests/java/*/*.java"))
    stamp = CLASSES / "stamp"
    if not stamp.exists() or any(s.stat().st_mtime > stamp.stat().st_mtime for s in sources):
        flags = ["--release", "8", "-g", "-parameters", "-encoding", "UTF-8"]
        flags += ["-Xlint:all,-options", "-Werror"]
        command(build_jdk().tool("javac"), *flags, "-d", CLASSES, *sources)
        stamp.touch()


# The name in OddNames.java, as it must come out of JSON and as it must stand in text.
ODD_NAME = 'Odd "\\\n\0\u00e9\U0001f600\ufffd&%s'
ODD_NAME_IN_TEXT = ODD_NAME.replace("\n", "\\u000a").replace("\0", "\\u0000")
