"""hprof's cpu=samples, cpu=times, cpu=old and monitor=y, and its flame graphs."""

import time
from collections import Counter
from pathlib import Path

import pytest
from harness import agent
from hprof_binary import SAMPLES, read_all
from hprof_text import Profile, call_pairs, dump_known, hprof


def collapsed(path):
    lines = [line.rsplit(" ", 1) for line in Path(path).read_text().splitlines()]
    return {stack: int(weight) for stack, weight in lines}


def sample_spinner(launch, jdk, options, *args):
    """Returns the JVM's directory and the milliseconds that it lived."""
    start = time.monotonic()
    jvm = launch(jdk, hprof(f"cpu=samples,{options}"), "Busy", "spin", *args)
    time.sleep(0.4)
    jvm.finish()
    return jvm.directory, 1000 * (time.monotonic() - start)


@pytest.mark.every_jdk
def test_samples_name_the_running_thread(jdk, launch, threads):
    directory, _ = sample_spinner(launch, jdk, "thread=y,interval=1,cutoff=0", *threads)
    profile = Profile(directory / "out")
    table = profile.only("CPU SAMPLES")
    assert table.head[0] == table.sum("count").total() and table.rows[-1].accum == 100
    spinning = [profile.traces[row.trace] for row in table.rows if row.name == "Busy.spin"]
    assert {trace.thread for trace in spinning} == {profile.threads["spinner"]}
    assert table.sum("count")["Busy.spin"] >= 10
    assert not [name for name in table.sum("count") if "Object.wait" in name or "Pending" in name]


def test_an_interrupted_thread_is_sampled(jdk):
    jdk.run(hprof("cpu=samples,cutoff=0"), "Interrupted")
    profile = Profile()
    rows = profile.only("CPU SAMPLES").rows
    assert sum(r.count for r in rows if "Interrupted.spin" in profile.traces[r.trace].methods) >= 10


def test_sampling_threads_that_end(jdk):
    jdk.run(hprof("cpu=samples,thread=y,interval=1"), "Busy", "churn")
    events = Profile().events
    names = [name for _, _, name, _ in events.all("start") if name.startswith("brief")]
    assert sorted(names) == sorted(f"brief {i}" for i in range(1000))


def test_samples_in_binary_keep_their_interval(newest_jdk, launch):
    directory, millis = sample_spinner(launch, newest_jdk, "format=b,interval=50,depth=1")
    records, found = read_all(directory / "out")
    assert (records.version, records.settings) == (b"JAVA PROFILE 1.0.1", (2, 1))
    ((total, rows),) = found[SAMPLES]
    assert total == sum(count for count, _ in rows)
    assert 0 < sum(count for count, trace in rows if trace == ["Busy.spin"]) <= millis / 50 + 1


def test_nothing_is_sampled_at_depth_0(newest_jdk):
    newest_jdk.run(hprof("cpu=samples,depth=0,interval=1"), "Frames")
    table = Profile().only("CPU SAMPLES")
    assert (table.head[0], table.lines) == (0, [])


def test_q5_times_are_cpu_time(jdk):
    jdk.run(hprof("cpu=times,cutoff=0"), "Busy", "work")
    profile = Profile()
    table, millis = profile.only("CPU TIME"), Counter()
    for row in table.rows:
        for method in {"Busy.burn", "Busy.nap"} & set(profile.traces[row.trace].methods):
            millis[method] += row.share * table.head[0] / 100
    assert 290 < millis["Busy.burn"] < 450 and millis["Busy.nap"] < 100
    assert "CPU TIME is each thread's CPU time" in Path("out").read_text()


def test_times_of_each_thread(jdk, threads):
    jdk.run(hprof("cpu=times,cutoff=0,thread=y"), "Crowd", *(threads or ["platform"]), 50, 200)
    profile = Profile()
    rows = [row for row in profile.only("CPU TIME").rows if row.name == "Crowd.hit"]
    assert [row.count for row in rows] == [200] * 50
    assert len({profile.traces[row.trace].thread for row in rows}) == 50


@pytest.mark.parametrize("depth", [0, 2, 9])
def test_depth_and_cutoff_of_times(newest_jdk, depth):
    newest_jdk.run(hprof(f"cpu=times,depth={depth},cutoff=0"), "Frames")
    profile = Profile()
    stack = ["Frames.thrower", "Frames.relay", "Frames.locked", "Frames.main"][:depth]
    (row,) = [r for r in profile.only("CPU TIME").rows if profile.traces[r.trace].methods == stack]
    assert row.count == 1000 if depth else row.name == "<empty trace>"
    assert max(len(trace.methods) for trace in profile.traces.values()) == depth


def test_cutoff(newest_jdk):
    newest_jdk.run(hprof("cpu=times,cutoff=0.2"), "Busy", "work")
    assert [row.name for row in Profile().only("CPU TIME").rows] == ["Busy.burn"]


@pytest.mark.quick
def test_old_format(jdk):
    jdk.run(hprof("cpu=old,depth=1"), "Frames")
    pairs = call_pairs()
    main = "Frames.main([Ljava/lang/String;)V"
    assert pairs["Frames.thrower(I)V", "Frames.relay(I)V"][0] == 1000
    assert pairs["Frames$Base.<init>(LFrames$Base;I)V", "Frames$Kid.<init>(I)V"][0] == 900
    assert pairs["Frames$Kid.<init>(I)V", main][0] == 1000
    assert pairs[main, "<unknown caller>"][0] == 1


def test_old_format_includes_callees(newest_jdk):
    newest_jdk.run(hprof("cpu=old"), "Busy", "work")
    assert call_pairs()["Busy.main([Ljava/lang/String;)V", "<unknown caller>"][1] >= 290


def test_probes_change_nothing(jdk):
    plain = jdk.run("-Xss400k", "Manners", 1).stdout
    assert jdk.run("-Xss400k", hprof("cpu=times,heap=sites"), "Manners", 1).stdout == plain


def test_q1_monitors_is_exact(jdk, threads):
    jdk.run(hprof("monitor=y,cutoff=0"), "Monitors", *threads)
    profile = Profile()
    table = profile.only("MONITOR TIME")
    (gate,) = [row for row in table.rows if row.name == "Monitors$Gate"]
    assert gate.count == 40 and gate.share / 100 * table.head[0] >= 800
    assert profile.traces[gate.trace].places[:2] == ["Monitors.java:14", "Monitors.java:15"]
    assert "Monitors$Nap" not in table.sum("count")
    waits, waited = (
        [line[1:] for line in profile.events.all(kind) if line[0] == "LMonitors$Nap;"]
        for kind in ("wait", "waited")
    )
    assert waits == [(10, 200001)] * 5
    assert [(millis >= 9, thread) for millis, thread in waited] == [(True, 200001)] * 5


@pytest.mark.parametrize("attached", [False, True])
def test_stalls_that_have_not_ended(jdk, launch, attached):
    jvm = launch(jdk, *[hprof("monitor=y,cutoff=0")] * (not attached), "Stalls")
    if attached:
        result = jvm.attach("hprof", "monitor=y,cutoff=0,file=out")
        assert "blocked already" in result.stderr
    jvm.finish()
    profile = Profile(Path("out") if attached else jvm.directory / "out")
    blocks = profile.only("MONITOR TIME").sum("count")
    assert blocks["<unknown>" if attached else "Stalls$Forever"] == blocks["Stalls$Brief"] == 1
    waits, waited = (
        sorted(line[0] for line in profile.events.all(kind) if "Stalls" in line[0])
        for kind in ("wait", "waited")
    )
    assert waits == ([] if attached else ["LStalls$Rung;", "LStalls$Silent;"])
    assert waited == ["LStalls$Rung;"]


def test_no_line_is_written_while_the_monitor_is_held(jdk, launch):
    jvm = launch(jdk, hprof("monitor=y"), "Stalls")
    assert "LStalls$Silent;" not in (jvm.directory / "out").read_text()
    jvm.finish()
    assert "WAIT: MONITOR LStalls$Silent;" in (jvm.directory / "out").read_text()


@pytest.mark.every_jdk
def test_monitor_dump(jdk, launch, threads):
    profile = dump_known(jdk, launch, "monitor=y", *threads)
    dump, holder = profile.only("MONITOR DUMP"), profile.threads["holder"]
    ((_, trace, status),) = [thread for thread in dump.all("thread") if thread[0] == holder]
    assert (status, profile.traces[trace].methods[0]) == ("MW", "Known.hold")
    at = dump.lines.index(("monitor", ("LKnown$Lock;",)))
    assert dump.lines[at + 1 : at + 4] == [
        ("owner", (200001, 2)),
        # From JDK 23 on, JVMTI leaves virtual threads out of these lists.
        ("entering", ("" if threads and jdk.version >= 23 else f" thread {holder}",)),
        ("waiting", ("",)),
    ]


def test_flame_graph_of_samples(newest_jdk, launch):
    directory, _ = sample_spinner(launch, newest_jdk, "file=out.collapsed,lineno=n")
    stacks = collapsed(directory / "out.collapsed")
    assert [s for s in stacks if s.startswith("java.lang.Thread.run;") and s.endswith(";Busy.spin")]


def test_flame_graph_of_times(newest_jdk):
    newest_jdk.run(agent("hprof", "cpu=times,file=out.collapsed"), "Busy", "work")
    stacks = collapsed("out.collapsed")
    nanos = sum(n for stack, n in stacks.items() if stack.startswith("Busy.main;Busy.burn"))
    assert 290e6 < nanos < 450e6


def test_flame_graph_of_a_million_stacks(newest_jdk):
    result = newest_jdk.run(agent("hprof", "cpu=times,file=out.collapsed"), "Busy", "branch")
    assert "briefest calls are drawn as part of their callers" in result.stderr
    assert 50_000 < len(collapsed("out.collapsed")) < 200_000


def test_flame_graph_of_sites(newest_jdk):
    newest_jdk.run(agent("hprof", "heap=sites,file=out.collapsed,lineno=n"), "LiveHeap")
    assert collapsed("out.collapsed")["LiveHeap.main;LiveHeap$Chain"] == 100_000 * 16
    newest_jdk.run(agent("hprof", "heap=sites,file=out.html"), "LiveHeap")
    page = Path("out.html").read_text()
    assert page.lower().startswith("<!doctype html>") and "LiveHeap$Chain" in page
