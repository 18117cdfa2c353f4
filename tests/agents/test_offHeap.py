import contextlib
import re
import subprocess
from pathlib import Path
from subprocess import PIPE

import pprof
import pytest
from harness import BUILD, CLASSES, JARS, PATIENCE, ROOT, agent, records, wait_for

JSON = "max=999,format=json"
# With this much room for young objects, no collection comes unasked.
HEAP = ["-Xms128m", "-Xmx128m", "-Xmn96m", "-XX:MaxDirectMemorySize=256m", "-XX:MetaspaceSize=64m"]
# The property keeps JDK 25 from warning of the program's use of Unsafe.
PROGRAM = [*HEAP, "-Xss512k", "-Dsun.misc.unsafe.memory.access=allow", "Outside"]
EVERYTHING = "direct empty cleaned temporary mapped zip threads garbage"
DEFLATER, INFLATER, STACKS, CHUNK = 262 * 1024, 39 * 1024, (3 << 20) + 4 * (512 << 10), 16 << 20
SOURCE = (ROOT / "tests/java/programs/Outside.java").read_text().splitlines()


def place(method, text):
    (line,) = [number for number, code in enumerate(SOURCE, 1) if text in code]
    return f"Outside.{method}(Outside.java:{line})"


LEAK = place("leak", "allocateDirect(100_000)")


def amount(row):
    return row["count"], row["bytes"]


def kinds(report):
    return {row["kind"]: row for row in report["kinds"]}


def sites(report):
    """The amounts from the program's own lines, by method and sort."""
    found = {}
    for row in report["sites"]:
        if method := re.match(r"Outside(?:\$1)?\.([\w<>]+)", row["at"]):
            assert (method[1], row["what"]) not in found
            found[method[1], row["what"]] = amount(row)
    return found


def older(report, what):
    (row,) = [row for row in report["older"] if row["what"] == what] or [None]
    return row or {"count": 0, "bytes": 0, "parts": []}


def older_of_size(report, what, size):
    return sum(part["count"] for part in older(report, what)["parts"] if part.get("size") == size)


def counts(output):
    """What the program last said of the JVM's pools, and of Netty's counter."""
    line = re.findall(r"^counts.*", output, re.M)[-1]
    return {name: (int(n), int(size)) for name, n, size in re.findall(r"(\w+)=(\d+),(\d+)", line)}


def assert_equals_the_pools(report, output):
    found, pools = kinds(report), counts(output)
    segments = found["segment"]
    in_pool = segments["count_in_direct_pool"], segments["bytes_in_direct_pool"]
    assert tuple(map(sum, zip(amount(found["direct"]), in_pool))) == pools["direct"]
    assert amount(found["mapped"]) == pools["mapped"]
    rows = report["sites"] + report["older"]
    assert (
        report["bytes"] == sum(r["bytes"] for r in rows) == sum(r["bytes"] for r in found.values())
    )


def start(jvm, options=""):
    jvm.attach("offHeap", f"max=999,file=out.json,{options}")


def ask(jvm, request="report"):
    jvm.attach("offHeap", request)
    report = records(Path("out.json"))[-1]
    assert_equals_the_pools(report, jvm.stdout)
    return report


def temporary(jdk):
    return "temporary I/O buffers" if jdk.version >= 25 else "direct buffers"


def check_everything(report, jdk):
    assert sites(report) == {
        ("leak", "direct buffers"): (30, 3_000_000),
        ("empty", "direct buffers"): (1, 1),
        ("temporary", temporary(jdk)): (1, 300_000),
        ("garbage", "direct buffers"): (5, 35_000),
        ("garbage", "Deflaters"): (5, 5 * DEFLATER),
        ("mapped", "mappings of files"): (2, 400_100),
        ("zip", "Deflaters"): (3, 3 * DEFLATER),
        ("<init>", "Inflaters"): (2, 2 * INFLATER),
        ("threads", "threads"): (5, STACKS),
    }
    (leak,) = [row for row in report["sites"] if row["at"] == LEAK]
    assert [amount(part) for part in leak["parts"]] == [(20, 2_000_000), (10, 1_000_000)]
    assert [frame["method"] for frame in leak["parts"][0]["stack"][:2]] == ["leak", "direct"]
    assert [row["kind"] for row in report["kinds"] if row["estimated"]] == ["zip", "thread"]


@pytest.mark.quick
@pytest.mark.every_jdk
def test_exact_from_the_start(jdk):
    flags = [agent("offHeap", JSON), "-Xverify:all"]
    output = jdk.run(*flags, *PROGRAM, EVERYTHING, input="").stdout
    (report,) = records(output)
    check_everything(report, jdk)
    assert_equals_the_pools(report, output)
    assert [row["what"] for row in report["older"]] == ["threads"]


@pytest.mark.quick
@pytest.mark.every_jdk
def test_an_attach_counts_the_older_blocks_until_they_go(jdk, launch):
    jvm = launch(jdk, *PROGRAM, EVERYTHING)
    start(jvm)
    jvm.tell(EVERYTHING.replace("temporary", ""))
    report = ask(jvm)
    assert sites(report)["leak", "direct buffers"] == (30, 3_000_000)
    assert older_of_size(report, "direct buffers", 100_000) == 30
    assert older_of_size(report, temporary(jdk), 300_000) == 1
    assert older(report, "direct buffers")["bytes"] % 300_000 == 35_001  # the garbage and the empty
    assert amount(older(report, "mappings of files")) == (2, 400_100)
    assert amount(older(report, "Deflaters")) == (8, 8 * DEFLATER)
    assert older_of_size(report, "threads", 3 << 20) == 1
    inflaters = older(report, "Inflaters")["count"]

    jvm.tell("close drop")
    left = {"direct": (0, 0) if jdk.version >= 25 else (1, 300_000), "mapped": (0, 0)}
    wait_for(lambda: jvm.tell("") or counts(jvm.stdout) == left)
    wait_for(lambda: "Deflaters" not in str(ask(jvm)))  # another thread ends those that are garbage
    report = ask(jvm)
    assert sites(report) == {} and older(report, "Inflaters")["count"] <= inflaters - 2
    assert older_of_size(report, "threads", 3 << 20) == 0
    jvm.finish()


def test_one_command_with_no_options_names_the_line(newest_jdk, launch):
    """The program leaks again as soon as the agent runs, which is when its timer is there."""
    jvm = launch(newest_jdk, *PROGRAM, "direct")
    with subprocess.Popen(
        jvm.attach_command("offHeap"), stdout=PIPE, stderr=PIPE, text=True
    ) as cli:
        tasks = Path(f"/proc/{jvm.pid}/task")
        wait_for(lambda: "offHeap timer\n" in map(name_of_task, tasks.iterdir()))
        jvm.tell("direct")
        out, err = cli.communicate(timeout=PATIENCE)
    assert cli.returncode == 0 and "still running; attach again with report or stop" in err
    assert f" 3000000 bytes in 30 direct buffers, from {LEAK}\n" in out
    assert " 3000000 bytes in 30 direct buffers of 100000 bytes each\n" in out
    assert re.search(r"^ +60 +6000000 +6.0  direct$", out, re.M)
    assert re.search(r"^ +\d+ +\d+ +[\d.]+  thread \(reserved, not resident\)$", out, re.M)
    jvm.tell("direct")
    assert (
        f" 6000000 bytes in 60 direct buffers, from {LEAK}" in jvm.attach("offHeap", "stop").stdout
    )
    assert "Outside the heap" not in jvm.finish()


def name_of_task(task):
    with contextlib.suppress(OSError):  # the thread has ended
        return (task / "comm").read_text()


@pytest.mark.jdks(17, 21, 25)
def test_segments_of_every_arena_count_once(jdk, launch):
    flags = {17: ["--add-modules=jdk.incubator.foreign"], 21: ["--enable-preview"], 25: []}
    if jdk.version not in flags:
        pytest.skip("needs JDK 17, 21 or 25")
    jvm = launch(jdk, *flags[jdk.version], *PROGRAM, "segments global direct")
    start(jvm)
    jvm.tell("segments global")
    report = ask(jvm)
    assert sites(report) == {("allocate", "segments"): (7, 344_000)}
    # JDK 25 keeps no record and no count of the global arena's segments.
    from_before = (7, 344_000) if jdk.version < 25 else (6, 336_000)
    assert amount(older(report, "segments")) == from_before
    assert amount(kinds(report)["direct"]) == (30, 3_000_000)
    jvm.tell("close")
    assert kinds(ask(jvm))["segment"]["bytes"] == 344_000 + from_before[1] - 2 * 320_000


NETTY = ["-cp", f"{CLASSES}:{JARS}/netty-buffer.jar:{JARS}/netty-common.jar"]
OPENED = ["-Dio.netty.tryReflectionSetAccessible=true"]
OPENED += [f"--add-opens=java.base/{name}=ALL-UNNAMED" for name in ("java.nio", "sun.nio.ch")]


@pytest.mark.every_jdk
@pytest.mark.parametrize("opened", [False, True], ids=["plain", "opened"])
def test_netty_pooled_and_not(jdk, launch, opened):
    """Netty takes its memory from Unsafe where it may, and otherwise in direct buffers."""
    if opened and jdk.version == 8:
        pytest.skip("JDK 8 has no modules")
    jvm = launch(jdk, *(OPENED if opened else []), *NETTY, *PROGRAM, "unpooled forget pooled")
    start(jvm)
    jvm.tell("unpooled pooled")
    report = ask(jvm)
    counted = counts(jvm.stdout)["netty"][1]
    assert kinds(report)["unsafe"]["bytes"] == counted
    assert (counted > 0) == (jdk.version == 8 or opened and jdk.version < 21)
    what = "Netty buffers or chunks" if counted else "direct buffers"
    assert sites(report) == {("unpooled", what): (4, 200_000), ("nettyBuffer", what): (1, CHUNK)}
    if counted:  # only the counter knows of the forgotten buffers
        assert older(report, what)["bytes"] == 2 * CHUNK + 200_000
    else:
        assert older_of_size(report, what, CHUNK) == 2
    jvm.tell("close")
    report = ask(jvm)
    assert ("unpooled", what) not in sites(report)
    assert kinds(report)["unsafe"]["bytes"] == counts(jvm.stdout)["netty"][1]


@pytest.mark.jdks(8)
def test_netty_that_loads_after_the_start(jdk):
    output = jdk.run(agent("offHeap", JSON), *NETTY, *PROGRAM, "unpooled", input="").stdout
    what = "Netty buffers or chunks" if jdk.version == 8 else "direct buffers"
    assert sites(records(output)[0])["unpooled", what] == (4, 200_000)


@pytest.mark.jdks(11)
def test_unsafe_by_reflection(jdk):
    if jdk.version == 8:
        pytest.skip("on JDK 8 the probes are in the classes that call Unsafe")
    output = jdk.run(agent("offHeap", JSON), *PROGRAM, "blocks", input="").stdout
    assert sites(records(output)[0]) == {("blocks", "blocks from Unsafe"): (1, 30_000)}


@pytest.mark.jdks(8, 21, 25)
def test_attached_again_and_again_under_load(jdk, launch):
    jvm = launch(jdk, *PROGRAM, "direct")
    for _ in range(3):
        jvm.tell("churn")
        start(jvm)
        jvm.attach("offHeap", "report")
        jvm.tell("close direct")
        report = ask(jvm, "stop")
        assert [key for key in sites(report) if key[1] != "threads"] == [("leak", "direct buffers")]
        assert older(report, "Deflaters")["count"] == 0
    assert older_of_size(report, "direct buffers", 100_000) == 90
    jvm.finish()


def test_the_walk_and_collect_with_each_collector(jdk, collector, launch):
    jvm = launch(jdk, *collector, "-Xmx128m", "Outside", "direct garbage")
    start(jvm, "collect")
    jvm.tell("direct garbage")

    def without_garbage():
        jvm.attach("offHeap", "report")
        report = records(Path("out.json"))[-1]
        return kinds(report)["direct"]["count"] == 60 and report

    report = wait_for(
        without_garbage
    )  # on a busy machine the cleaners can outlast the agent's wait
    assert report["collected"] and older_of_size(report, "direct buffers", 100_000) == 30
    assert sites(report)["leak", "direct buffers"] == (30, 3_000_000)
    jvm.finish()


def test_more_older_buffers_than_the_walk_takes(newest_jdk, launch):
    jvm = launch(newest_jdk, *PROGRAM, "multitude")
    start(jvm)
    assert amount(older(ask(jvm), "direct buffers")) == (60_000, 480_000)


@pytest.mark.unchecked  # which would take most of the time
def test_stacks_with_nothing_left_make_room(newest_jdk):
    flag = agent("offHeap", f"{JSON},depth=20")
    (report,) = records(newest_jdk.run(flag, *PROGRAM, "everywhere direct", input="").stdout)
    assert sites(report)["leak", "direct buffers"] == (30, 3_000_000)
    assert kinds(report)["direct"]["count"] == 30


def test_diff_begins_at_the_start(newest_jdk, launch):
    def growth():
        report = ask_diff()
        rows = [row for row in report["sites"] + report["older"] if row["kind"] != "thread"]
        assert sum(r["bytes_growth"] for r in rows) == sum(
            r["bytes_growth"] for r in report["kinds"] if r["kind"] != "thread"
        )
        return [(row.get("at"), row["count_growth"], row["bytes_growth"]) for row in rows]

    def ask_diff():
        jvm.attach("offHeap", "report")
        return records(Path("out.json"))[-1]

    jvm = launch(newest_jdk, *PROGRAM, "direct zip")
    start(jvm, "diff")
    jvm.tell("direct direct")
    assert growth() == [(LEAK, 60, 6_000_000)]
    assert growth() == []
    jvm.tell("direct close")
    assert growth() == [
        (LEAK, 30, 3_000_000),
        (None, -2, -2 * INFLATER),
        (None, -3, -3 * DEFLATER),
    ]


def test_under_keeps_the_totals(newest_jdk):
    flag = agent("offHeap", f"{JSON},under=Outside.direct,depth=2")
    (report,) = records(newest_jdk.run(flag, *PROGRAM, "direct empty", input="").stdout)
    assert [row["at"] for row in report["sites"]] == [LEAK] and report["older"] == []
    assert len(report["sites"][0]["parts"][0]["stack"]) == 2
    assert amount(kinds(report)["direct"]) == (31, 3_000_001)


def test_profiles(newest_jdk, launch):
    jvm = launch(newest_jdk, *PROGRAM, "direct")
    for name in "out.collapsed", "out.pprof":
        jvm.attach("offHeap", f"file={name}")
        jvm.tell("direct zip")
        jvm.attach("offHeap", "stop")
    rows = dict(line.rsplit(" ", 1) for line in Path("out.collapsed").read_text().splitlines())
    (leak,) = [stack for stack in rows if "Outside.leak" in stack]
    assert re.fullmatch(r"Outside.main;.*;Outside.direct;Outside.leak:\d+;direct", leak)
    assert rows[leak] == rows["[before the agent started];direct"] == "3000000"
    assert [int(rows[s]) for s in rows if re.search(r"Outside.zip:\d+;zip$", s)] == [3 * DEFLATER]
    assert pprof.measures("out.pprof") == "inuse_objects/count inuse_space/bytes[dflt]"
    assert pprof.top("-unit=B", "-tagfocus=kind=direct", "out.pprof")["Outside.leak"][0] == 3e6


def test_the_rest_of_the_process(newest_jdk):
    """The areas and the unexplained rest add up to the resident size."""
    flags = [agent("offHeap", JSON), "-XX:+AlwaysPreTouch"]
    (report,) = records(newest_jdk.run(*flags, *PROGRAM, "direct mapped threads", input="").stdout)
    process = {name.replace("_bytes", ""): size for name, size in report["process"].items()}
    assert 0 < process["heap_used"] < 100 << 20 < process["heap"] <= 128 << 20
    assert process["allocated"] == 3_000_000 + kinds(report)["zip"]["bytes"]
    areas = "heap_resident metaspace code_cache allocated file unexplained".split()
    assert all(process[area] > 0 for area in areas)
    assert sum(process[area] for area in areas) == process["resident"]
    assert process["heap_resident"] == process["heap"]


def test_a_heap_that_was_never_touched_hides_nothing(newest_jdk):
    (report,) = records(newest_jdk.run(agent("offHeap", JSON), *PROGRAM, input="").stdout)
    process = report["process"]
    assert process["heap_used_bytes"] <= process["heap_resident_bytes"] < 64 << 20
    assert process["resident_bytes"] < process["heap_bytes"]


def test_without_the_management_module(newest_jdk):
    flags = [agent("offHeap"), "--limit-modules=java.base", "-cp", BUILD / "offHeap/sample.jar"]
    output = newest_jdk.run("-Xmx64m", "-XX:MaxDirectMemorySize=64m", *flags, "Sample").stdout
    assert "52428800 bytes in 50 direct buffers" in output
    assert "metaspace, committed" not in output and "did not tell of its metaspace" in output
