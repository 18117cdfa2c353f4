"""The JVM ends while its threads call, allocate, contend, load classes and start threads."""

import itertools
import signal
from pathlib import Path

import pytest
from harness import BUILD, COLLECTORS, PATIENCE, agent, assert_no_trouble, wait_for
from matrix import JDKS
from soak import Team, need, repeats, teams

ENDINGS = ["exit", "halt", "return", "sigterm"]
# JDK 8's G1 hangs if the program's new classes begin a cycle during the exit: see docs/limits.md.
ROOM_FOR_CLASSES = "-XX:MetaspaceSize=256m"
FULL_AT_EXIT = [f"-agentpath:{BUILD}/tests/native/libslowExit.so", "-Xmx64m", "-XX:-UseTLAB"]


def settings(ending):
    """Each JDK in turn, with another of its collectors each time round."""
    for turn in itertools.count(ENDINGS.index(ending)):
        for place, jdk in enumerate(JDKS):
            collectors = [flags for name, flags in COLLECTORS.items() if name in jdk.collectors]
            yield jdk, collectors[(turn + place) % len(collectors)]


@teams()
@pytest.mark.parametrize("ending", ENDINGS)
def test_one_whole_report(launch, names, ending):
    team = Team("ExitRace", names)
    for jdk, collector in itertools.islice(settings(ending), repeats(len(JDKS), 200)):
        flags = ["-Xmx128m", ROOM_FOR_CLASSES, *collector, *team.flags()]
        if ending == "sigterm":
            jvm = launch(jdk, *flags, "Linger")
            jvm.process.terminate()
            assert jvm.process.wait(PATIENCE) == 128 + signal.SIGTERM
            jvm.process.stdin.close()
            assert_no_trouble(jvm.stdout + jvm.stderr)
        else:
            assert jdk.run(*flags, "ExitRace", ending).stdout == "OK\n"
        team.check("exit")


@pytest.mark.jdks(11, 17, 25)
@pytest.mark.parametrize("collector", ["ZGC", "Shenandoah"])
@pytest.mark.parametrize("attached", [False, True])
def test_a_heap_that_fills_after_its_collector_has_stopped(jdk, launch, collector, attached):
    """Any allocation in a report would then wait for ever."""
    if collector not in jdk.collectors:
        pytest.skip(f"this JDK has no {collector}")
    team = Team("Glutton", mtrace="include=Glutton", heapTracker="exact,include=Glutton.marker")
    team.own_options["hprof"] = "cpu=samples,monitor=y,heap=dump,track=n,verbose=n"
    flags = [*FULL_AT_EXIT, *COLLECTORS[collector], *([] if attached else team.flags())]
    jvm = launch(jdk, *flags, "Glutton")
    if attached:
        team.attach(jvm)
    jvm.finish()
    team.check_whole("exit")
    assert team.count("heapViewer") == team.count("heapTracker") == 1000
    assert len(team.reports("threadViewer")[0]["deadlocks"]) == 1


@pytest.mark.jdks(17)
def test_the_jvms_own_dumper_after_its_collector_has_stopped(jdk):
    need(jdk, 11)
    flags = [*FULL_AT_EXIT, *COLLECTORS["ZGC"], agent("hprof", "heap=dump,format=b,dumper=jvm")]
    jdk.run(*flags, "Glutton", input="")
    assert b"Glutton$Kept" in Path("java.hprof").read_bytes()


@pytest.mark.jdks(17)
@teams(alone=False)
def test_reports_outlive_sigkill(jdk, launch, names):
    team = Team("Workout", names)
    jvm = launch(jdk, *team.flags(), "Workout")
    jvm.tell("go")
    jvm.process.send_signal(signal.SIGQUIT)
    wait_for(team.have_reported)
    jvm.process.send_signal(signal.SIGKILL)
    jvm.process.wait()
    for name in team.names:  # the kill may cut a record that is being written, and no other
        text = team.path(name).read_bytes()
        team.path(name).write_bytes(text[: text.rfind(b"\n") + 1])
    team.check_workout("request")
