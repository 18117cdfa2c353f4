import os
import re
import signal
from collections import Counter
from pathlib import Path

import pytest
from harness import BUILD, ODD_NAME, ODD_NAME_IN_TEXT, agent, command, library, records, wait_for

ALL = "max=100000,format=json"
ITEM = "LPuppet$Item;"
TABLE = re.compile(
    r"Heap View, Total of (\d+) objects found\.\n\n"
    r"Space      Count      Class Signature\n"
    r"(-{10} -{10} -{22}\n)((?:[ \d]{10} [ \d]{10} .+\n)*)\2\n"
)


def counts(report, field="objects"):
    found = Counter()
    for row in report["classes"]:
        found[row["class"]] += row[field]
    return found


def only_report(result):
    (report,) = records(result.stdout)
    return report


@pytest.mark.quick
def test_classic_table(jdk):
    output = jdk.run(agent("heapViewer"), "LiveHeap").stdout
    total, _, body = TABLE.fullmatch(output.removeprefix("OK\n")).groups()
    rows = [line.split() for line in body.splitlines()]
    assert len(rows) == 21
    assert rows[0] == ["1600000", "100000", "LLiveHeap$Chain;"]
    assert rows == sorted(rows, key=lambda row: -int(row[0]))
    assert int(total) > sum(int(row[1]) for row in rows)


@pytest.mark.quick
def test_live_objects_at_exit(jdk, collector):
    flags = [*collector, "-XX:+DisableExplicitGC"]
    report = only_report(jdk.run(*flags, agent("heapViewer", ALL), "LiveHeap"))
    found = counts(report)
    assert found["LLiveHeap$Leaf;"] == 5000
    assert found["LLiveHeap$Chain;"] == 100000
    assert found["LLiveHeap$Junk;"] == 0
    assert report["collected"] == (len(collector) == 1)
    assert found["LLiveHeap$Faint;"] == 0
    assert report["objects"] == found.total()
    assert report["bytes"] == counts(report, "bytes").total()


@pytest.mark.quick
def test_request_counts_no_garbage(jdk, collector, launch):
    jvm = launch(jdk, *collector, "-XX:+DisableExplicitGC", agent("heapViewer", ALL), "Puppet")
    jvm.tell("keep 70")
    jvm.tell("litter 5000")
    os.kill(jvm.pid, signal.SIGQUIT)
    jvm.expect("]}\n")
    reports = records(jvm.finish())
    assert [(r["cause"], counts(r)[ITEM]) for r in reports] == [("request", 70), ("exit", 70)]


def test_exit_overtakes_a_periodic_collection(jdk, collector):
    jdk.run(*collector, agent("heapViewer", "max=100000,period=5ms,file=out.json"), "ExitRace")
    reports = records(Path("out.json"))
    assert [r["cause"] for r in reports] == ["period"] * (len(reports) - 1) + ["exit"]
    assert counts(reports[-1])["LExitRace$Kept;"] == 1000


def test_more_than_four_gigabytes(newest_jdk):
    args = ["-Xmx6g", "-XX:+UseG1GC", agent("heapViewer", "max=1"), "LiveHeap", "big"]
    size, _, name = TABLE.search(newest_jdk.run(*args).stdout)[3].split()
    assert name == "[D"
    assert 4320000016 <= int(size) < 4320001016  # the JDK has a few small ones of its own


@pytest.mark.every_jdk
def test_agrees_with_class_histogram(jdk, launch):
    def histogram():
        text = command(jdk.tool("jcmd"), jvm.pid, "GC.class_histogram").stdout
        found = Counter()
        for objects, size, name in re.findall(r"^ *\d+: +(\d+) +(\d+) +(\S+)", text, re.M):
            name = name if name[0] == "[" else f"L{name};"
            found[name.replace(".", "/"), "objects"] += int(objects)
            found[name.replace(".", "/"), "bytes"] += int(size)
        return found

    jvm = launch(jdk, "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "Puppet")
    jvm.tell("keep 1234")
    histogram()  # the first use of each makes objects of its own
    jvm.attach("heapViewer")
    report = only_report(jvm.attach("heapViewer", ALL))
    ours = Counter()
    for field in "objects", "bytes":
        for name, value in counts(report, field).items():
            ours[name.replace(".", "/"), field] += value
    theirs = histogram()
    assert ours[ITEM, "objects"] == 1234
    # Loading an agent and compiling a method make a few strings; nothing else may be added.
    strings = {"Ljava/lang/String;", "[B", "[C"}
    assert {name for name, _ in ours - theirs} <= strings
    # No walk can reach the JVM's own objects: its compilers' threads, its locks, and for each class
    # an array of the constants that it has resolved.
    jvms_own = {"[I", "[S", "[Ljava/lang/Object;", "Ljava/lang/Object;", "Ljava/lang/Thread;"}
    jvms_own |= {"Ljava/lang/Thread$FieldHolder;", "Ljava/security/AccessControlContext;"}
    assert {name for name, _ in theirs - ours} <= strings | jvms_own
    assert sum(size for (_, unit), size in (theirs - ours).items() if unit == "bytes") < 50_000


def test_a_running_program_shows_no_garbage(jdk, collector, launch):
    jvm = launch(jdk, *collector, "-Xmx256m", "BusyHeap")
    for _ in range(3):
        found = counts(only_report(jvm.attach("heapViewer", ALL)))
        # One is in a static field, and one more may be on its way there.
        assert found["LBusyHeap$Junk;"] in (1, 2) and found["LBusyHeap$Faint;"] in (0, 1)
        assert found["LBusyHeap$PerClass;"] == 100
        # Shenandoah clears soft references in a forced collection.
        assert found["LBusyHeap$Soft;"] == 1 or "Shenandoah" in collector[-1]
        assert found["[LBusyHeap$Junk;"] == 3000


def test_arrays_of_many_sizes(newest_jdk):
    report = only_report(newest_jdk.run("-Xmx256m", agent("heapViewer", ALL), "BusyHeap", input=""))
    # A header of 16 bytes, and 4 for each element: 2,000 arrays of 10, and one of each even length.
    expected = 2000 * (16 + 40) + sum(16 + 4 * length for length in range(0, 2000, 2))
    assert counts(report, "bytes")["[LBusyHeap$Junk;"] == expected


@pytest.mark.every_jdk
def test_a_threads_name_is_not_taken_for_a_collector(jdk):
    args = ["-XX:+UseG1GC", "-Dchild=-XX:+UseZGC", agent("heapViewer", ALL), "BusyHeap"]
    report = only_report(jdk.run(*args, "ZWorker-1", input=""))
    assert report["collected"] and counts(report)["LBusyHeap$Junk;"] in (1, 2)


@pytest.mark.parametrize("collector", ["G1", "Serial"])
@pytest.mark.every_jdk
def test_gaps_in_the_heap_are_not_objects(jdk, collector):
    report = only_report(jdk.run(f"-XX:+Use{collector}GC", agent("heapViewer", ALL), "Gaps"))
    found = counts(report)
    assert found["LGaps$Item;"] == 384_000
    assert not [name for name in found if "Filler" in name]
    assert report["objects"] == sum(found.values())
    assert found["[I"] + found["Ljava/lang/Object;"] < 5000


def test_a_jvm_that_never_collects(newest_jdk):
    flags = ["-XX:+UnlockExperimentalVMOptions", "-XX:+UseEpsilonGC", "-Xlog:disable"]
    result = newest_jdk.run(*flags, agent("heapViewer", ALL), "Gaps")
    assert counts(only_report(result))["LGaps$Item;"] == 384_000 and result.stderr == ""


def test_attach_again_and_again_with_diff(jdk, launch):
    jvm = launch(jdk, "Puppet")
    for order, growth, total in [("keep 500", 500, 500), ("keep 7", 7, 507), ("drop 9", -9, 498)]:
        jvm.tell(order)
        report = only_report(jvm.attach("heapViewer", ALL + ",diff"))
        assert counts(report, "objects_growth")[ITEM] == growth
        assert counts(report)[ITEM] == total
    jvm.tell("keep 3")
    assert f"       +48         +3 {ITEM}\n" in jvm.attach("heapViewer", "diff,max=999").stdout
    assert ITEM not in jvm.attach("heapViewer", "diff,max=999").stdout
    assert "Heap View" not in jvm.finish()


def test_attach_beside_a_run_keeps_its_own_options(jdk, launch):
    jvm = launch(jdk, agent("heapViewer", "max=2,file=run.json"), "Puppet")
    assert len(TABLE.fullmatch(jvm.attach("heapViewer", "max=5").stdout)[3].splitlines()) == 5
    jvm.finish()
    (report,) = records(jvm.directory / "run.json")
    assert len(report["classes"]) == 2


def test_period_and_duration(jdk, launch):
    jvm = launch(jdk, "Puppet")
    jvm.tell("keep 12")
    reports = records(jvm.attach("heapViewer", ALL + ",period=50ms,duration=700ms").stdout)
    assert [r["cause"] for r in reports] == ["period"] * (len(reports) - 1) + ["stop"]
    assert {counts(r)[ITEM] for r in reports} == {12}
    assert not records(jvm.finish())


def test_data_dump_by_jcmd(jdk, launch):
    if jdk.version < 11:
        pytest.skip("JDK 8's jcmd has no JVMTI commands")
    jvm = launch(jdk, "Puppet")
    options = "period:1h,file:out.json,max:9999"
    answer = command(jdk.tool("jcmd"), jvm.pid, "JVMTI.agent_load", library("heapViewer"), options)
    assert "return code: 0" in answer.stdout
    jvm.tell("keep 3")
    command(jdk.tool("jcmd"), jvm.pid, "JVMTI.data_dump")
    (report,) = wait_for(lambda: records(jvm.directory / "out.json"))
    assert (report["cause"], counts(report)[ITEM], report["pid"]) == ("request", 3, jvm.pid)


def test_on_oom(jdk, collector):
    args = ["-Xmx128m", agent("heapViewer", ALL + ",onOOM"), "Exhaust"]
    output = jdk.run(*collector, *args).stdout
    at_oom, at_exit = records(output)
    assert "recovered 2" in output
    assert (at_oom["cause"], at_oom["classes"][0]["class"]) == ("oom", "[J")
    assert (counts(at_oom)["LExhaust$Mark;"], counts(at_exit)["LExhaust$Mark;"]) == (1000, 0)


def test_classes_of_one_name_have_a_row_each(jdk):
    report = only_report(jdk.run(agent("heapViewer", ALL), "StrictLoader"))
    rows = [row for row in report["classes"] if row["class"] == "LStrictLoader$Plugin;"]
    assert [row["objects"] for row in rows] == [1, 1]


def test_tags_pin_no_loader(jdk):
    output = jdk.run(agent("heapViewer", ALL + ",period=100ms"), "Unload").stdout
    assert counts(records(output)[-1])["LUnload$Guest;"] == 0


def test_each_jvm_of_a_family_reports(jdk):
    options = agent("heapViewer", "max=9999,file=heap-%p.json")
    jdk.run("ForkChild", env={**os.environ, "JAVA_TOOL_OPTIONS": options})
    found = [counts(r)["LForkChild$Item;"] for f in Path().glob("heap-*.json") for r in records(f)]
    assert sorted(found) == [100, 200, 300]


def test_odd_names(jdk):
    assert counts(only_report(jdk.run(agent("heapViewer", ALL), "OddNames")))[f"[L{ODD_NAME};"] == 7
    output = jdk.run(agent("heapViewer", "max=9999"), "OddNames").stdout
    assert f"         7 [L{ODD_NAME_IN_TEXT};\n" in output


def test_real_programs(jdk, real_program):
    found = counts(only_report(jdk.run(agent("heapViewer", ALL), *real_program)))
    assert found["Ljava/lang/Runtime;"] == 1
    assert any(name.startswith(("Lorg/mozilla/", "Lorg/h2/")) for name in found)


def test_sample(newest_jdk):
    args = [agent("heapViewer", ALL), "-cp", BUILD / "heapViewer/sample.jar", "Sample"]
    assert counts(only_report(newest_jdk.run(*args)))["LSample$Session;"] == 20000
