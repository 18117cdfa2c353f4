"""cpuSampler, on a program that divides its time by its own CPU clock."""

import re
import shutil
import signal
from pathlib import Path

import pprof
import pytest
from harness import ROOT, agent, build_jdk, command, library, records

MS = 1_000_000
DEBUG_ALL = "-XX:+DebugNonSafepoints"
SPINNER = "a spinner with a long name"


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


def methods_of(row):
    """Of a stack, from the outermost."""
    return [frame["method"] for frame in reversed(row["stack"])]


def time_where(report, test):
    return sum(row["time_ns"] for row in report["stacks"] if test(row))


def report_on(jdk, options, *args):
    jdk.run(agent("cpuSampler", f"interval=2ms,max=9999,file=out.json,{options}"), *args)
    (report,) = records(Path("out.json"))
    return report


@pytest.mark.parametrize("how", ["", "async=n"])
def test_shares_by_cpu_time(jdk, how):
    report = profile(jdk, f"{how},under=Splits.polled;Splits.accept;Splits.nap", "polled")
    assert shares(report, "polled") == pytest.approx([70, 20, 10], abs=3)
    assert time_in(report, "polled") == pytest.approx(3000 * MS, rel=0.1)
    # The 41 idle threads wait for two minutes in all. They do use some time to open their sockets.
    assert report["time_ns"] - time_in(report, "polled") < 500 * MS


def test_the_default_sees_inlined_loops_and_safepoints_do_not(jdk):
    """Under Serial, a counted loop has no safepoint. -Xbatch makes sure that it is compiled."""
    shutil.copy(library("cpuSampler"), "copy.so")
    plain = f"-agentpath:{Path.cwd()}/copy.so=async=n,under=Splits.inlined,file=plain.json"
    flags = "-XX:+UseSerialGC", "-Xbatch", "-XX:-TieredCompilation", plain
    # The 500 samples of a single run scatter by more than a point.
    report = profile(jdk, "under=Splits.inlined", "inlined " * 4, *flags)
    assert shares(report, "inlined") == pytest.approx([70, 20, 10], abs=3)
    (biased,) = records(Path("plain.json"))
    assert time_in(biased, "seventy") < 0.35 * time_in(biased, "inlined")
    assert biased["biased"] and not report["biased"]


@pytest.mark.every_jdk
@pytest.mark.parametrize("work, stub", [("calls", "table"), ("copies", "arraycopy")])
def test_time_in_stubs_has_its_java_stack(jdk, work, stub):
    report = report_on(jdk, "thread=main", "-Xbatch", "Megamorphic", work)
    assert time_where(report, lambda row: not row["stack"]) <= 0.02 * report["time_ns"]
    under_work = time_where(report, lambda row: methods_of(row)[:2] == ["main", work])
    in_loop = time_where(
        report, lambda row: methods_of(row)[:1] == ["main"] and "<clinit>" not in methods_of(row)
    )
    assert under_work > 0.9 * in_loop > 700 * MS
    assert time_where(report, lambda row: stub in (row["label"] or "")) > 0


def test_the_jit_and_the_collector_have_rows(jdk):
    """With -Xcomp the JIT compiles each method before its first call."""
    flags = "-Xcomp", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-Xmx64m"
    report = report_on(jdk, "threads", *flags, "Drudge", "collect")
    time = {(row["thread"], row["label"]): row["time_ns"] for row in report["stacks"]}
    assert time["C1 CompilerThre", "[JIT compiler]"] > 20 * MS
    assert time["VM Thread", "[garbage collector]"] > 200 * MS


@pytest.mark.parametrize("options", ["", "under=Drudge.stall", "thread=main"])
def test_samples_that_find_no_room_are_not_lost(newest_jdk, options):
    """The sampler waits for the safepoint too. Its 256 slots fill up in one to three seconds."""
    flags = "-XX:+UseSerialGC", "-Xbatch", "-XX:-TieredCompilation"
    report = report_on(newest_jdk, options, *flags, "Drudge", "stall")
    in_row = time_in(report, "[not walked: no room]")
    shown, absent = (report["unjudged_ns"], in_row) if options else (in_row, report["unjudged_ns"])
    assert shown > 0 and absent == 0


def test_a_sleeping_thread_gets_no_time(jdk):
    """The JVM blocks signals while it handles an overflow, so the kernel wakes the launcher."""
    report = report_on(jdk, "", "Drudge", "overflow")
    assert time_in(report, "overflow") > 350 * MS > 7 * time_in(report, "[native threads]")


@pytest.mark.every_jdk
def test_a_running_method_that_is_redefined(jdk):
    Path("classes").mkdir()
    swapper = agent("hotSwap", "dir=classes,watch,file=swaps.txt")
    report = report_on(jdk, "under=OldFrame.main", swapper, "OldFrame", "classes")
    assert "Redefined OldFrame$Loop" in Path("swaps.txt").read_text()
    assert time_in(report, "spin") > 0.8 * report["time_ns"] and time_in(report, "unknown") == 0


@pytest.mark.jdks(8)
def test_methods_that_never_run_cost_nothing(jdk):
    """GetClassMethods would make an id for each, which takes quadratic time on JDK 8."""
    tracer = agent("jvmtiCheck", "trace,file=trace.txt")
    jdk.run(tracer, agent("cpuSampler", "file=out.txt"), "ManyMethods", 500)
    trace = Path("trace.txt").read_text()
    assert "GenerateEvents(" in trace and "GetClassMethods(" not in trace


@pytest.mark.parametrize("how", ["", "async=n"])
def test_bursts_native_work_and_brief_threads(jdk, how):
    report = profile(jdk, f"threads,{how}", "bursts brief")
    by_thread = {row["name"]: row["time_ns"] for row in report["threads"]}
    assert 200 * MS <= by_thread["brief"] <= 400 * MS
    assert time_in(report, "select") < time_in(report, "bursts") / 4 > 300 * MS / 4
    assert any(row["method"].startswith("deflateBytes") for row in report["methods"])
    assert by_thread["main"] >= 790 * MS


def test_short_requests_are_seen(jdk):
    """400 bursts of a millisecond, and 100 threads that live for two."""
    report = profile(jdk, "thread=main;brief", "bursts brief")
    assert time_in(report, "spin") > 450 * MS
    assert time_where(report, lambda row: row["label"] == "[not caught running]") == 0


def test_wall_time_counts_every_thread(jdk, launch):
    jvm = launch(jdk, "Splits")
    jvm.tell("work")
    jvm.attach("cpuSampler", "Mode = WALL,idle,threads,max=999,format=json")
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


def test_wall_time_leaves_idle_threads_out(jdk, launch):
    jvm = launch(jdk, "Splits")
    jvm.tell("work")
    options = "mode=wall,depth=1,thread=acc; nap*r,duration=300ms"
    (report,) = records(jvm.attach("cpuSampler", f"{options},threads,format=json").stdout)
    assert [row["name"] for row in report["threads"]] == ["napper"]
    assert report["idle_ns"] == pytest.approx(40 * report["time_ns"], rel=0.01)
    lines = jvm.attach("cpuSampler", options).stdout.splitlines()
    assert lines[1].startswith("Biased: ")
    assert re.match(r"Left out: [\d.]+ s, 97\.6% of all, in threads that waited", lines[2])
    jvm.finish()


@pytest.mark.every_jdk
def test_a_notified_thread_is_blocked(jdk):
    report = report_on(jdk, "mode=wall,thread=waiter", "Notified")
    time = {row["name"]: row["time_ns"] for row in report["states"]}
    assert time["BLOCKED"] > 800 * MS and time["WAITING"] > 100 * MS


def test_two_naps_with_no_work_between(newest_jdk):
    report = report_on(newest_jdk, "mode=wall,under=TwoNaps", "TwoNaps")
    assert time_in(report, "database") > 1100 * MS and time_in(report, "cache") > 200 * MS


@pytest.mark.parametrize("how", ["mode=cpu", "async=n", "mode=wall"])
def test_a_thread_that_does_not_exist(newest_jdk, how):
    flag = agent("cpuSampler", f"{how},thread=worker;napper;nobody,file=out.json")
    newest_jdk.run(flag, "Splits", input="work")
    assert records(Path("out.json"))[0]["errors"] == ["thread=nobody matched no thread"]


@pytest.mark.parametrize("how", ["", "async=n"])
@pytest.mark.jdks(21, 25)
def test_a_virtual_thread_that_has_slept_keeps_its_callers(jdk, how):
    if jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    report = report_on(jdk, how, "AsyncVirtual")
    callers = ["checkout", *["down"] * 31, "price", "burn"]
    whole = time_where(report, lambda row: methods_of(row)[-len(callers) :] == callers)
    assert whole > 0.9 * time_in(report, "burn") > 50 * MS


def is_caught(jvm):
    mask = re.search(r"^SigCgt:\s*(\w+)", Path(f"/proc/{jvm.pid}/status").read_text(), re.M)[1]
    return bool(int(mask, 16) >> signal.SIGPROF - 1 & 1)


def test_the_default_shares_the_signal_with_no_one_and_gives_it_back(jdk, launch):
    other = shutil.copy(library("cpuSampler"), Path.cwd() / "other.so")
    jvm = launch(jdk, "Splits")
    for name, rival in ("cpuSampler", other), (other, "cpuSampler"):
        assert not is_caught(jvm)
        jvm.attach(str(name), "interval=1ms,threads,max=999,format=json")
        assert is_caught(jvm)
        assert "SIGPROF, which is in use" in jvm.attach(str(rival), "async", status=1).stderr
        lines = jvm.attach(str(rival), "duration=10ms").stdout.splitlines()
        assert lines[1].startswith("Biased: ") and "SIGPROF, which is in use" in lines[2]
        jvm.tell("work")
        (report,) = records(jvm.attach(str(name), "stop").stdout)
        assert time_in(report, "spin") > 150 * MS
        unwalked = [r for r in report["stacks"] if (r["label"] or "").startswith("[not walked")]
        assert report["unwalked"] == sum(row["samples"] for row in unwalked)
        assert report["threads"][0]["name"] == "worker"
    assert not is_caught(jvm)
    jvm.tell("work")  # a timer that still ran would end it now
    jvm.finish()


@pytest.mark.parametrize("flags", [[], ["-XX:+UnlockDiagnosticVMOptions", DEBUG_ALL]])
def test_attach_to_a_thread_that_runs_compiled_code(jdk, launch, flags):
    """The system calls the thread by 15 letters at most, so the name shows that it was found."""
    jvm = launch(jdk, *flags, "-Xbatch", "Drudge", "spin")
    options = f"interval=2ms,duration=500ms,thread={SPINNER}"
    (report,) = records(jvm.attach("cpuSampler", f"{options},threads,format=json").stdout)
    assert [row["name"] for row in report["threads"]] == [SPINNER]
    assert report["older_code_ns"] / report["time_ns"] == pytest.approx(int(not flags), abs=0.1)
    assert ("\nPartly biased: " in jvm.attach("cpuSampler", options).stdout) == (not flags)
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


def test_the_callers_of_a_row(newest_jdk):
    flag = agent("cpuSampler", "mode=wall,under=TwoNaps,max=1")
    rows = newest_jdk.run(flag, "TwoNaps").stdout.partition("  method\n")[2].splitlines()
    assert "java.lang.Thread.sleep" in rows[0]
    # In an older JDK, sleep is the native method itself.
    through = ", through java.lang.Thread.sleep" if newest_jdk.version >= 19 else ""
    for row, name in zip(rows[1:3], ["database", "cache"], strict=True):
        assert re.fullmatch(rf" +[\d.]+% from TwoNaps.{name}{through}", row)


def test_an_overload_or_a_bridge_is_no_caller(newest_jdk):
    flag = agent("cpuSampler", "under=Overloads.compareTo,max=1")
    rows = newest_jdk.run(flag, "Overloads").stdout.partition("  method\n")[2].splitlines()
    assert rows[0].endswith(" Overloads.compareTo")
    assert re.fullmatch(r" +[\d.]+% from Overloads.main", rows[1])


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
    [
        ("mode=gpu", 'needs cpu or wall, not "gpu"'),
        ("async,mode=wall", "cannot go with mode=wall"),
        ("idle", "idle needs mode=wall"),
    ],
)
def test_bad_options(newest_jdk, options, message):
    assert message in newest_jdk.run(agent("cpuSampler", options), "Frames", status=3).stderr


def test_other_systems_refuse_async(newest_jdk):
    sources = [*ROOT.glob("cpuSampler/*.c"), ROOT / "cpuSampler/elsewhere/async.c"]
    jdk = build_jdk().home / "include"
    flags = ["-shared", "-fPIC", f"-I{ROOT}/agent_util/include", f"-I{jdk}", f"-I{jdk}/linux"]
    archive = library("cpuSampler").parent.parent / "agent_util/libagent_util.a"
    command("cc", *flags, *sources, archive, "-lz", "-Wl,--no-undefined", "-o", "plain.so")
    error = newest_jdk.run(f"-agentpath:{Path.cwd()}/plain.so=async", "Frames", status=3).stderr
    assert error == "ERROR: Option async needs Linux [cpuSampler]\n"
    lines = newest_jdk.run(f"-agentpath:{Path.cwd()}/plain.so", "Frames").stdout.splitlines()
    assert lines[2].startswith("Biased: ") and lines[3].endswith(" needs Linux.")
