import fcntl
import math
import os
import re
from pathlib import Path

import pytest
from harness import BUILD, COLLECTORS, agent, command, records, wait_for

START = "VMInit...\nGC worker started...\n"
PAUSE = (
    "GarbageCollectionStart...\nGarbageCollectionFinish...\n"
    "post-GarbageCollectionFinish actions...\n"
)
SAMPLE = ["-cp", BUILD / "gctest/sample.jar", "Sample"]
ONLY_ON_REQUEST = ["-XX:+UseSerialGC", "-Xmn100m", "-Xmx200m"]


@pytest.mark.quick
def test_classic_lines(jdk):
    jdk.run(*ONLY_ON_REQUEST, agent("gctest", "file=out"), "Puppet", input="gc 7\n")
    assert Path("out").read_text() == START + PAUSE * 7


@pytest.mark.parametrize("option, listed", [("summary", 3), ("quiet", 0)])
@pytest.mark.quick
def test_summary_in_text(newest_jdk, option, listed):
    args = [*ONLY_ON_REQUEST, agent("gctest", f"{option},file=out"), "Puppet"]
    newest_jdk.run(*args, input="gc 3\n")
    assert re.fullmatch(
        r"GC pauses: 3, total \S+ ms, \S+% of \S+ s\n"
        r"Median \S+ ms, 99th percentile \S+ ms, longest \S+ ms\n",
        Path("out").read_text().removeprefix(START + PAUSE * listed),
    )


def test_summary_follows_from_the_pauses(jdk, collector):
    jdk.run(*collector, "-Xmx64m", agent("gctest", "file=out.json"), "Puppet", input="gc 10\n")
    *pauses, summary = records(Path("out.json"))
    lengths = sorted(pause["length_ns"] for pause in pauses)
    concurrent = len(collector) > 1  # each cycle has several pauses
    assert summary["pauses"] == len(pauses) >= (20 if concurrent else 10)
    assert (summary["total_ns"], summary["longest_ns"]) == (sum(lengths), lengths[-1])
    for key, share in ("median_ns", 0.5), ("p99_ns", 0.99):
        assert 1 <= summary[key] / lengths[math.ceil(share * len(lengths)) - 1] < 1.01
    assert summary["share"] == pytest.approx(summary["total_ns"] / summary["elapsed_ns"])
    ends = [pause["start_ns"] + pause["length_ns"] for pause in pauses]
    starts = [pause["start_ns"] for pause in pauses[1:]] + [summary["elapsed_ns"]]
    assert all(0 < end <= start for end, start in zip(ends, starts))


@pytest.mark.parametrize("name", ["Serial", "Parallel", "G1"])
def test_total_agrees_with_the_jvms_log(jdk, name):
    """An event encloses the logged collections, and a safepoint encloses the event."""
    if jdk.version == 8:
        flags = ["-Xloggc:gc.log", "-XX:+PrintGCApplicationStoppedTime"]
        pause, unit = r"\[(?:Full )?GC (?!concurrent).*, ([\d.]+) secs\]", 1e9
    else:
        flags = ["-Xlog:gc,safepoint:gc.log"]
        pause, unit = r"Pause .* ([\d.]+)ms", 1e6
    args = [*COLLECTORS[name], *flags, "-Xms200m", "-Xmx200m", "-Xmn20m"]
    output = jdk.run(*args, agent("gctest", "quiet,format=json"), "GcChurn").stdout
    (summary,) = records(output)
    log = Path("gc.log").read_text()
    logged = [float(time) * unit for time in re.findall(pause, log)]
    stopped = sum(float(time) * 1e9 for time in re.findall(r"were stopped: ([\d.]+)", log))
    stopped += sum(map(int, re.findall(r"Total: (\d+) ns", log)))
    assert 10 < summary["pauses"] <= len(logged)
    assert sum(logged) - 1000 * len(logged) <= summary["total_ns"] <= stopped  # rounded to 1 us


@pytest.mark.quick
def test_each_attach_counts_afresh_and_leaves_no_thread(jdk, launch):
    def workers():
        names = command(jdk.tool("jcmd"), jvm.pid, "Thread.print").stdout
        return names.count('"gctest worker"')

    jvm = launch(jdk, *ONLY_ON_REQUEST, "Puppet")
    for times in 3, 1, 2:
        jvm.tell("gc 1")
        jvm.attach("gctest", "file=out")
        jvm.tell(f"gc {times}")
        wait_for(lambda: Path("out").read_text() == "GC worker started...\n" + PAUSE * times)
        jvm.attach("gctest", "report")
        assert times != 2 or wait_for(lambda: workers() == 1)
        jvm.attach("gctest", "stop")
        assert f"{PAUSE}GC pauses: {times}, " in Path("out").read_text()
        assert Path("out").read_text().count(f"GC pauses: {times}, ") == 2  # report, and stop
    wait_for(lambda: workers() == 0)
    jvm.finish()


def test_a_stalled_reader_does_not_stall_the_program(newest_jdk, launch, tmp_path):
    os.mkfifo("pipe")
    with open(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK)) as pipe:
        fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, 4096)
        options = f"format=json,file={tmp_path}/pipe"
        flags = ["-XX:+UseSerialGC", "-Xmn1m", "-Xmx64m"]
        jvm = launch(newest_jdk, *flags, agent("gctest", options), "Puppet")
        jvm.tell("litter 80000000")
        jvm.process.stdin.close()
        os.set_blocking(pipe.fileno(), True)
        *pauses, summary = records(pipe.read())
    jvm.finish()
    assert len(pauses) > 1024
    assert summary["unlisted"] == summary["pauses"] - len(pauses) > 0


@pytest.mark.parametrize("how", ["exit", "halt", "return"])
@pytest.mark.quick
def test_exit_race(jdk, how):
    jdk.run("-Xmn2m", agent("gctest", "period=5ms,file=out.json"), "ExitRace", how)
    found = records(Path("out.json"))
    assert [r.get("cause") for r in found].index("exit") == len(found) - 1
    assert found[-1]["pauses"] == sum(r["type"] == "pause" for r in found)


def test_sample(newest_jdk):
    args = ["-XX:+UseSerialGC", "-Xlog:gc", "-Xmx200m", agent("gctest", "quiet,file=out.json")]
    forced = re.findall(r"System.gc.* ([\d.]+)ms", newest_jdk.run(*args, *SAMPLE).stdout)
    (summary,) = records(Path("out.json"))
    assert len(forced) == 3
    assert summary["longest_ns"] >= max(map(float, forced)) * 1e6 - 1000
