"""cpuSampler, on a program that divides its time by its own CPU clock."""

import re
import shutil
import signal
from pathlib import Path

import pprof
import pytest
from harness import ROOT, agent, build_jdk, command, library, records

MS = 1_000_000


def profile(jdk, options, verbs, *flags):
    flag = agent("cpuSampler", f"interval=2ms,max=9999,file=out.json,{options}")
    jdk.run("-Xmx128m", flag, *flags, "Splits", input=verbs)
    (report,) = records(Path("out.json"))
    assert sum(row["time_ns"] for row in report["stacks"]) == report["time_ns"]
    assert sum(row["time_ns"] for row in report["methods"]) == report["time_ns"]
    return report


def time_in(report, method):
    return sum(row["total_ns"] for row in report["methods"] if row["method"] == method)


def shares(report, root):
    """Of the three methods together: the root also spends time on reading its clock."""
    times = [time_in(report, name) for name in ("seventy", "twenty", "ten")]
    assert sum(times) > 0.9 * time_in(report, root)
    return [100 * time / sum(times) for time in times]


def test_shares_by_cpu_time(jdk):
    report = profile(jdk, "under=Splits.polled;Splits.accept;Splits.nap", "polled")
    assert shares(report, "polled") == pytest.approx([70, 20, 10], abs=3)
    assert time_in(report, "polled") == pytest.approx(3000 * MS, rel=0.1)
    # The 41 idle threads wait for two minutes in all. They do use some time to open their sockets.
    assert report["time_ns"] - time_in(report, "polled") < 500 * MS


def test_async_sees_inlined_loops_and_safepoints_do_not(jdk):
    """Under Serial, a counted loop has no safepoint. -Xbatch makes sure that it is compiled."""
    shutil.copy(library("cpuSampler"), "copy.so")
    plain = f"-agentpath:{Path.cwd()}/copy.so=under=Splits.inlined,file=plain.json"
    flags = "-XX:+UseSerialGC", "-Xbatch", "-XX:-TieredCompilation", plain
    # The 500 samples of a single run scatter by more than a point.
    report = profile(jdk, "async,under=Splits.inlined", "inlined " * 4, *flags)
    assert shares(report, "inlined") == pytest.approx([70, 20, 10], abs=3)
    (biased,) = records(Path("plain.json"))
    assert time_in(biased, "seventy") < 0.35 * time_in(biased, "inlined")


def test_bursts_native_work_and_brief_threads(jdk):
    report = profile(jdk, "threads", "bursts brief")
    by_thread = {row["name"]: row["time_ns"] for row in report["threads"]}
    assert 200 * MS <= by_thread["brief"] <= 400 * MS
    assert time_in(report, "select") < time_in(report, "bursts") / 4 > 300 * MS / 4
    assert any(row["method"].startswith("deflateBytes") for row in report["methods"])
    assert by_thread["main"] >= 790 * MS


def test_wall_time_counts_every_thread(jdk, launch):
    jvm = launch(jdk, "Splits")
    jvm.tell("work")
    jvm.attach("cpuSampler", "Mode = WALL,threads,max=999,format=json")
    jvm.tell("work")
    (report,) = records(jvm.attach("cpuSampler", "stop").stdout)
    jvm.finish()
    time = {}
    for row in report["stacks"]:
        key = row["thread"], row["label"]
        time[key] = time.get(key, 0) + row["time_ns"]
    assert time["napper", "TIMED_WAITING"] > 200 * MS
    assert time["acceptor", "RUNNABLE in native code"] == pytest.approx(
        40 * time["napper", "TIMED_WAITING"], rel=0.1
    )
    assert ("worker", "RUNNABLE") in time and ("main", "WAITING") in time


@pytest.mark.parametrize("how", ["mode=cpu", "async"])
@pytest.mark.jdks(21, 25)
def test_virtual_threads(jdk, how):
    if jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    report = profile(jdk, how, "virtual")
    assert time_in(report, "count") > time_in(report, "runWorker") / 2


def is_caught(jvm):
    mask = re.search(r"^SigCgt:\s*(\w+)", Path(f"/proc/{jvm.pid}/status").read_text(), re.M)[1]
    return bool(int(mask, 16) >> signal.SIGPROF - 1 & 1)


def test_async_shares_the_signal_with_no_one_and_gives_it_back(jdk, launch):
    other = shutil.copy(library("cpuSampler"), Path.cwd() / "other.so")
    jvm = launch(jdk, "Splits")
    for name, rival in ("cpuSampler", other), (other, "cpuSampler"):
        assert not is_caught(jvm)
        jvm.attach(str(name), "async,interval=1ms,threads,max=999,format=json")
        assert is_caught(jvm)
        assert "SIGPROF, which is in use" in jvm.attach(str(rival), "async", status=1).stderr
        jvm.tell("work")
        (report,) = records(jvm.attach(str(name), "stop").stdout)
        assert time_in(report, "spin") > 150 * MS
        unwalked = [r for r in report["stacks"] if (r["label"] or "").startswith("[not walked")]
        assert report["unwalked"] == sum(row["samples"] for row in unwalked)
        assert jdk.version == 8 or report["threads"][0]["name"] == "worker"
    assert not is_caught(jvm)
    jvm.tell("work")  # a timer that still ran would end it now
    jvm.finish()


@pytest.mark.every_jdk
def test_async_beside_collections_class_loading_and_the_jit(jdk, real_program):
    flag = agent("cpuSampler", "async,interval=1ms,max=9999,file=out.json")
    jdk.run("-Xmn2m", "-Xmx128m", flag, *real_program)
    (report,) = records(Path("out.json"))
    assert report["samples"] > report["unwalked"] and time_in(report, "main") > 0


@pytest.mark.quick
def test_text_and_intervals(newest_jdk, launch):
    jvm = launch(newest_jdk, "Splits")
    jvm.attach("cpuSampler", "delta,under=Splits.spin")
    jvm.tell("work")
    first = jvm.attach("cpuSampler", "report").stdout
    assert re.search(r"% +100\.0% +[123]\d\d\.\d  Splits\.spin\n", first)
    second = jvm.attach("cpuSampler", "stop").stdout
    assert re.fullmatch(r"In the last [\d.]+ s:\nCPU time: 0.000 s in 0 samples\n", second)
    jvm.finish()


def test_pprof_and_collapsed(newest_jdk):
    newest_jdk.run(agent("cpuSampler", "mode=wall,threads,file=out.pprof"), "Splits", input="work")
    assert pprof.measures("out.pprof") == "samples/count wall/nanoseconds[dflt]"
    rows = pprof.top("-tagfocus=state=TIMED_WAITING", "out.pprof")
    assert "[napper]" in rows and "Splits.nap" in rows and "Splits.spin" not in rows
    newest_jdk.run(agent("cpuSampler", "depth=1,file=out.collapsed"), "Splits", input="work")
    weights = dict(line.rsplit(" ", 1) for line in Path("out.collapsed").read_text().splitlines())
    assert int(weights["[deeper frames left out];Splits.spin"]) > 150 * MS


@pytest.mark.parametrize(
    "options, message",
    [("mode=gpu", 'needs cpu or wall, not "gpu"'), ("async,mode=wall", "cannot go with mode=wall")],
)
def test_bad_options(newest_jdk, options, message):
    assert message in newest_jdk.run(agent("cpuSampler", options), "Frames", status=3).stderr


def test_other_systems_refuse_async(newest_jdk):
    sources = [
        path for path in ROOT.glob("cpuSampler/**/*.c") if not path.match("cpuSampler/async.c")
    ]
    jdk = build_jdk().home / "include"
    flags = ["-shared", "-fPIC", f"-I{ROOT}/agent_util/include", f"-I{jdk}", f"-I{jdk}/linux"]
    archive = library("cpuSampler").parent.parent / "agent_util/libagent_util.a"
    command("cc", *flags, *sources, archive, "-lz", "-Wl,--no-undefined", "-o", "plain.so")
    error = newest_jdk.run(f"-agentpath:{Path.cwd()}/plain.so=async", "Frames", status=3).stderr
    assert error == "ERROR: Option async needs Linux [cpuSampler]\n"
