"""The agents beside each other, and beside other tools."""

import os
import re
import zipfile
from pathlib import Path

import pytest
from harness import CLASSES, assert_no_trouble, command, wait_for
from soak import AGENTS, DEBUGGERS, Team, size, teams

REWRITERS = ["minst", "mtrace", "heapTracker"]


def own_numbers(team):
    calls = team.reports("mtrace")[-1]["classes"]
    heap = team.reports("heapViewer")[-1]["classes"]
    return (
        [row for row in calls if row["class"].startswith("Frames")],
        [row for row in heap if "LFrames" in row["class"] or "LLiveHeap" in row["class"]],
    )


@pytest.mark.jdks(8, 25)
@pytest.mark.parametrize("main", ["Frames", "LiveHeap"])
def test_company_changes_no_number(jdk, main):
    found = []
    for names in [["mtrace", "heapViewer"], AGENTS, *size([], [AGENTS[::-1]])]:
        team = Team(main, names, minst="include=Frames;LiveHeap.main", whyAlive="")
        assert jdk.run("-Xverify:all", *team.flags(), main).stdout == "OK\n"
        found.append(own_numbers(team))
    assert any(found[0]) and all(numbers == found[0] for numbers in found)


@pytest.mark.jdks(11, 21)
def test_every_class_is_rewritten_by_all(jdk):
    team = Team("Workout", minst="", heapTracker="depth=1,maxDump=1000000")
    jdk.run(*team.flags(), "Workout", input="go\n")
    team.check_workout("exit")


@pytest.mark.jdks(8, 25)
def test_both_teams_in_one_jvm(jdk, launch):
    """The probes go in and come out while the breakpoint and the field watch are set."""
    debuggers, profilers = Team("Workout", DEBUGGERS), Team("Workout")
    jvm = launch(jdk, *debuggers.flags(), "Workout")
    profilers.attach(jvm)
    jvm.tell("go")
    profilers.stop(jvm)
    jvm.tell("go")
    jvm.finish()
    profilers.check_workout("stop")
    debuggers.check_workout("exit", rounds=2)


@pytest.mark.jdks(17)
@teams(alone=False)
def test_given_twice(jdk, names):
    team = Team("Workout", names)
    env = {**os.environ, "JAVA_TOOL_OPTIONS": " ".join(team.flags())}
    again = [f"-agentpath:{team.library(name)}" for name in names]
    if jdk.version == 8:  # which ignores the variable if it is longer than 1,024 bytes
        again = [*team.flags(), *again]
    result = jdk.run(*again, "Workout", input="go\n", env=env)
    assert re.findall(r"^(\w+): given twice: starting once", result.stderr, re.M) == names
    assert result.stdout == "first edition ready\nfirst edition done 1\n"
    team.check_workout("exit")


@pytest.mark.jdks(25)
@teams(alone=False)
def test_beside_flight_recorder(jdk, names):
    team = Team("Workout", names)
    recording = "-XX:StartFlightRecording=filename=flight.jfr,settings=profile"
    jdk.run(recording, *team.flags(), "Workout", input="go\n")
    team.check_workout("exit")
    summary = command(jdk.tool("jfr"), "summary", "flight.jfr").stdout
    assert re.search(r"jdk.GarbageCollection +[1-9]", summary)


@pytest.mark.jdks(11, 17)
def test_beside_a_java_agent(jdk, launch):
    with zipfile.ZipFile("agent.jar", "w") as jar:
        manifest = "Premain-Class: Retransformer\nCan-Retransform-Classes: true\n"
        jar.writestr("META-INF/MANIFEST.MF", manifest)
    team = Team("Workout")
    jvm = launch(jdk, *team.flags(), f"-javaagent:{Path('agent.jar').resolve()}", "Workout")
    for _ in range(5):
        jvm.tell("go")
    team.stop(jvm)
    team.check_workout("stop", rounds=5)
    team.attach(jvm)
    jvm.tell("go")
    assert re.findall(r"(\w+) edition", jvm.finish()) == ["agent"] * 7
    team.check_workout("exit")


def debugged(launch, jdk, *flags):
    jdwp = "-agentlib:jdwp=transport=dt_socket,server=y,suspend=n,address=127.0.0.1:0"
    return launch(jdk, jdwp, *flags, "Workout")


def finish(jvm):
    """The JDK's debugger agent holds more references than -Xcheck:jni likes, even when it is
    alone. That check was removed in JDK 20. On JDK 11 it also leaves an exception unchecked."""
    stdout = jvm.finish(clean=False)
    stdout = re.sub(r"WARNING in native.*\nNative frames.*\n(V .*\n)*C  \[libjdwp", "", stdout)
    assert_no_trouble(re.sub("WARNING: JNI local refs.*", "", stdout) + jvm.stderr)


def redefine(jvm, edition):
    """Has jdb change the name that Workout prints, which has five letters."""
    port = re.findall(r"Listening .* address: (\d+)", jvm.stdout)[-1]
    original = (CLASSES / "Workout$Edition.class").read_bytes()
    Path("new.class").write_bytes(original.replace(b"first", edition.encode()))
    sessions = jvm.stdout.count("Listening")
    script = "redefine Workout$Edition new.class\nexit\n"
    jdb = command(jvm.jdk.tool("jdb"), "-attach", f"127.0.0.1:{port}", input=script)
    assert "rror" not in jdb.stdout + jdb.stderr
    wait_for(lambda: jvm.stdout.count("Listening") > sessions)


def edition(jvm):
    jvm.tell("go")
    return re.findall(r"(\w+) edition", jvm.stdout)[-1]


def after_retransformation(jdk):
    """Older JVMs retransform from the first bytes that any agent changed: see docs/limits.md."""
    return "other" if jdk.version >= 21 else "first"


@pytest.mark.jdks(8, 25)
def test_a_debuggers_change_while_the_agents_run(jdk, launch):
    team = Team("Workout", minst="include=Workout")
    jvm = debugged(launch, jdk, *team.flags())
    assert edition(jvm) == "first"
    redefine(jvm, "other")
    assert edition(jvm) == "other"
    team.stop(jvm)
    team.check_workout("stop", rounds=2)
    calls = {row["class"]: row["calls"] for row in team.reports("mtrace")[-1]["classes"]}
    assert calls["Workout$Edition"] == 3
    assert edition(jvm) == after_retransformation(jdk)
    finish(jvm)


@pytest.mark.jdks(21)
def test_a_debuggers_change_between_two_attaches(jdk, launch):
    team = Team("Workout", REWRITERS, minst="include=Workout")
    jvm = debugged(launch, jdk)
    team.attach(jvm)
    team.stop(jvm)
    redefine(jvm, "other")
    assert edition(jvm) == "other"
    team.attach(jvm)
    assert edition(jvm) == after_retransformation(jdk)
    finish(jvm)
    team.check_workout("exit")
