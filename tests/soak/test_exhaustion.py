"""Something runs out. The host runs on, and the loss is reported once."""

import os
import re
import resource
import signal
import subprocess

import pytest
from harness import PATIENCE, agent, records, wait_for
from soak import AGENTS, SILENT, Famine, Team, size, teams

PROBES = dict(minst="include=Brink", heapTracker="depth=1,maxDump=1000000")


def complaints(stderr, cause):
    """The agents that named this cause, each as often as it did."""
    return sorted(re.findall(rf"ERROR: .*{cause}.* \[(\w+)\]$", stderr, re.M))


@pytest.mark.jdks(8, 25)
@teams()
def test_stack_overflow(jdk, names):
    team = Team("Brink", names, **PROBES)
    result = jdk.run("-Xss400k", *team.flags(), "Brink", "stack", clean=False)
    assert result.stdout == "OK\n"
    assert complaints(result.stderr, "") in ([], ["minst"])
    assert complaints(result.stderr, "") == complaints(result.stderr, "StackOverflowError")
    team.check("exit")


@pytest.mark.jdks(11, 25)
@teams()
def test_full_heap(jdk, launch, names):
    team = Team("Brink", names, **PROBES)
    jvm = launch(jdk, "-Xmx16m", "-XX:+UseSerialGC", *team.flags(), "Brink", "heap")
    jvm.process.send_signal(signal.SIGQUIT)
    wait_for(team.have_reported)
    assert "OK\n" in jvm.finish(clean=False)  # perhaps amid the JVM's list of threads
    assert complaints(jvm.stderr, "") == (["minst"] if "minst" in names else [])
    assert complaints(jvm.stderr, "") == complaints(jvm.stderr, "OutOfMemoryError")
    team.check("request", "exit")


@pytest.mark.jdks(21)
def test_attach_to_a_full_heap(jdk, launch):
    team = Team("Brink", **PROBES)
    jvm = launch(jdk, "-Xmx16m", "-XX:+UseSerialGC", "-XX:+StartAttachListener", "Brink", "heap")
    for name in AGENTS:
        error = jvm.attach(name, team.options(name, "duration=1ms"), status=1).stderr
        assert complaints(error, "Cannot create a thread: java/lang/OutOfMemoryError") == [name]
    # One report needs no thread for a timer, and is what a user of a full heap asks for.
    assert " [Ljava/lang/Object;\n" in jvm.attach("heapViewer", "max=1").stdout
    assert "static Brink.ballast" in jvm.attach("whyAlive", "class=java.lang.Object[]").stdout
    assert "Brink.starve" in jvm.attach("threadViewer", "thread=main").stdout
    assert jvm.finish(clean=False).endswith("OK\n")


@pytest.mark.jdks(8, 25)
@teams(alone=False)
@pytest.mark.parametrize("one_in", size([1, 30], [1, 2, 5, 30, 300]))
def test_failed_native_allocations(jdk, launch, names, one_in):
    team, famine = Team("Workout", names), Famine()
    jvm = launch(jdk, *team.flags(), "Workout", env={**os.environ, **famine.env})
    famine.fail_one_in(one_in)
    jvm.tell("go")
    assert jvm.finish(clean=False) == "first edition ready\nfirst edition done 1\n"
    said = complaints(jvm.stderr, "Out of native memory")
    assert famine.failures > 0 and said and len(said) == len(set(said))
    for name in set(names) - {"hprof"}:
        records(team.path(name))  # a record is whole, or is not there
    counters = {"minst", "mtrace", "heapViewer", "heapTracker", "hprof", "logPoint", "fieldWatch"}
    for name in counters.intersection(names) - set(said):
        assert team.count(name) == 1000, f"{name} lost data, and did not say so"


@pytest.mark.jdks(17)
@teams(alone=False)
def test_full_disk(jdk, names):
    team = Team("Workout", names)
    result = jdk.run(*team.flags("file=/dev/full"), "Workout", input="go\ngo\n", clean=False)
    assert result.stdout.endswith("done 2\n")
    assert complaints(result.stderr, "No space left on device") == sorted(set(names) - SILENT)


@pytest.mark.jdks(11)
def test_a_disk_that_fills_and_is_cleared(jdk, launch):
    """A limit on the size of files stands in for the disk: it too cuts a write short."""
    team = Team("Workout", ["heapViewer", "mtrace", "heapTracker"])
    jvm = launch(jdk, *team.flags(), "Workout")
    jvm.tell("go")
    before = resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE)
    resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, (2000, before[1]))
    for name in team.names:
        error = jvm.attach(name, "report", status=1).stderr
        assert complaints(error, "File too large") == [name]
    resource.prlimit(jvm.pid, resource.RLIMIT_FSIZE, before)
    jvm.finish()
    team.check_workout("exit")


def test_a_pipe_that_nobody_reads(newest_jdk):
    os.mkfifo("pipe")
    reader = os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)
    flag = agent("minst", "include=Workout,file=pipe")
    result = newest_jdk.run(flag, "Workout", input="go\ngo\n", clean=False)
    os.close(reader)
    assert result.stdout.endswith("done 2\n")
    assert complaints(result.stderr, "timed out") == ["minst"]


@pytest.mark.jdks(8)
def test_closed_stdout(jdk):
    names = ["versionCheck", "gctest", "heapViewer", "waiters", "minst", "mtrace", "heapTracker"]
    names += ["exceptionTracker", "fieldWatch", "logPoint"]
    team = Team("Workout", names)
    flags = [re.sub(",file=[^,]*", "", flag) for flag in team.flags()]
    reader, writer = os.pipe()
    os.close(reader)
    with open(writer, "w") as pipe:
        result = subprocess.run(
            jdk.java(*flags, "Workout"),
            input="go\ngo\n",
            stdout=pipe,
            stderr=subprocess.PIPE,
            text=True,
            timeout=PATIENCE,
        )
    assert result.returncode == 0
    assert complaints(result.stderr, "Broken pipe") == sorted(names)
