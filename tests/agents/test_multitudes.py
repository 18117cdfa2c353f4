"""Many threads, many reports and many copies of a class. Nothing is timed."""

import re
from collections import Counter
from pathlib import Path

import pytest
from harness import agent, records

KINDS = ["plain", "signalled", "ignored", "per task", "pool"]
KINDS += ["outer scope", "inner scope", "nested scope"]
# The names that JDK 11 and later log for the pauses that an agent can cause. Those that revoke a
# biased lock are left out: HotSpot makes at most 40 of them for a class.
PAUSE = re.compile(
    r'(?:region: |Safepoint ")(Get\w+|HeapWalk\w+|HeapIter\w+|ThreadDump|Virtual\w+)'
)


def threads_of(report):
    return [thread for group in report["groups"] for thread in group["threads"]]


def launch_logged(launch, jdk, *args):
    flags = ["-Xlog:safepoint:file=pauses.log"] if jdk.version > 8 else []
    return launch(jdk, "-Xmx256m", *flags, *args)


def pauses(jvm):
    return Counter(PAUSE.findall((jvm.directory / "pauses.log").read_text()))


@pytest.mark.jdks(21, 25)
@pytest.mark.parametrize("start", ["plain", "standby", "untracked"])
def test_virtual_threads_are_listed_without_a_walk(jdk, launch, start):
    if jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    flags = {
        "standby": [agent("threadViewer", "standby")],
        "untracked": ["-Djdk.trackAllThreads=false"],
    }
    jvm = launch_logged(launch, jdk, *flags.get(start, []), "Multitude", 300)
    for _ in range(2):
        (report,) = records(jvm.attach("threadViewer", "format=json").stdout)
        found = [thread for thread in threads_of(report) if thread["virtual"] and thread["name"]]
        assert Counter(thread["name"] for thread in found) == dict.fromkeys(KINDS, 300)
        assert len({thread["id"] for thread in found}) == len(found)
        owned = Counter((thread["name"], thread["owner"]) for thread in found if thread["owner"])
        assert owned == {("signalled", "main"): 300}
    assert pauses(jvm) == Counter(
        GetAllStackTraces=2,
        ThreadDump=0 if start == "standby" else 2,
        HeapWalkOperation=2 if start == "untracked" else 0,
    )
    jvm.finish()


@pytest.mark.every_jdk
@pytest.mark.parametrize("frames", [0, 30])
def test_the_monitors_of_many_platform_threads(jdk, launch, frames):
    if frames and jdk.version >= 19:
        pytest.skip("on this JDK, the depth of the stacks changes nothing")
    jvm = launch_logged(launch, jdk, "Keepers", 400, frames)
    (report,) = records(jvm.attach("threadViewer", "depth=2,format=json").stdout)
    jvm.tell("")
    lines = [line.split(";") for line in jvm.stdout.splitlines() if line.startswith("holds;")]
    found = {thread["name"]: thread for thread in threads_of(report)}
    assert len(lines) == 411
    assert {name: found[name]["holds"] for _, name, *_ in lines} == {
        name: held for _, name, *held in lines
    }
    assert found["blocked"]["owner"] == "method"
    assert found["blocked at method"]["owner"] == "static method"
    assert found["waiting"]["waits_for"].startswith("int[]@")
    assert list(map(sorted, report["deadlocks"])) == [["left", "right"]]
    assert {len(group["stack"]) for group in report["groups"]} <= {0, 1, 2}
    if jdk.version > 8:  # the deadlock takes a second look, so each pause comes twice
        reads_variables = jdk.version < 19 and not frames
        counted = pauses(jvm)
        # To name the lock of Keepers.class, if a few classes of the JDK have the same hash.
        assert counted.pop("GetObjectMonitorUsage", 0) < 10
        assert counted == Counter(
            GetAllStackTraces=2,
            HeapWalkOperation=2 if reads_variables else 0,
            ThreadDump=8 if frames else 2,  # with frames: 128 threads at a time
        )
    jvm.finish()


@pytest.mark.jdks(11, 25)
def test_waiters_stops_many_threads_once(jdk, launch):
    jvm = launch_logged(launch, jdk, "Keepers", 200, 0)
    (ranking,) = records(jvm.attach("waiters", "quiet,duration=1ms,format=json").stdout)
    blocked = [row["class"] for row in ranking["top"] if row["blocked_now"] == 1]
    assert sorted(blocked) == ["LKeepers;", "Ljava/lang/Class;", *["Ljava/lang/Object;"] * 2]
    if jdk.version > 8:
        assert pauses(jvm) == {"GetThreadListStackTraces": 1}
    assert "Keepers.class" in jvm.attach("waiters", "duration=1ms,format=collapsed").stdout


@pytest.mark.parametrize("flags", [[], ["-Djdk.trackAllThreads=false"]])
def test_a_report_leaves_no_environment_and_no_tag_behind(newest_jdk, launch, flags):
    """HotSpot is slowed by each disposed environment, until the next collection."""
    if newest_jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    tracer = agent("jvmtiCheck", "trace,file=calls.json")
    jvm = launch(newest_jdk, "-Xmx64m", tracer, agent("threadViewer"), *flags, "Multitude", 1)
    for _ in range(3):
        jvm.attach("threadViewer", "report")
    jvm.finish()
    calls = [call for call in records(jvm.directory / "calls.json") if call["type"] == "call"]
    names = Counter(call["name"] for call in calls)
    assert names["GetAllStackTraces"] == 4
    assert names["DisposeEnvironment"] == 0
    assert names["FollowReferences"] == (4 if flags else 0)
    assert len({call["environment"] for call in calls}) == (3 if flags else 2)
    assert names["SetTag"] >= (4 * len(KINDS) if flags else 0)


def test_fieldwatch_counts_in_every_copy(jdk):
    fields = ";".join(f"Copies.Plug.{name}" for name in ("own", "shared", "inherited"))
    options = f"field={fields};Copies.Base.inherited,max=0,file=out.json"
    jdk.run("-Xmx64m", agent("fieldWatch", options), "Copies", 500, 100)
    (report,) = records(Path("out.json"))
    assert [point["count"] for point in report["points"]] == [550, 550, 550, 1050]


def test_fieldwatch_looks_at_one_copy_for_an_event(newest_jdk):
    """A write costs one look at a tag, and so does each new copy."""
    tracer = agent("jvmtiCheck", "trace,file=calls.json")
    watcher = agent("fieldWatch", "field=Copies.Plug.own,max=0")
    assert "110 writes" in newest_jdk.run(tracer, watcher, "Copies", 100, 100).stdout
    calls = records(Path("calls.json"))
    assert sum(call.get("name") == "GetTag" for call in calls) == 110 + 100


def test_callwatch_follows_the_copies_that_stay_loaded(jdk):
    options = "at=Copies.Plug.touch,max=1000,file=out.json"
    jdk.run("-Xmx64m", agent("callWatch", options), "Copies", 100, 20)
    assert [point["count"] for point in records(Path("out.json"))[-1]["points"]] == [110]
