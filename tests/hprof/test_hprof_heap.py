"""hprof's heap=sites, and heap=dump as text."""

import re
from pathlib import Path

import pytest
from harness import agent
from hprof_binary import SITES, read_all
from hprof_text import Profile, dump_known, hprof


def statics(dump, name):
    (klass,) = [klass for klass, its_name, _ in dump.all("class") if its_name == name]
    return dump.references(klass)


@pytest.mark.quick
@pytest.mark.every_jdk
def test_q2_q3_q4_a_known_heap(jdk, launch):
    profile = dump_known(jdk, launch, "heap=dump")
    dump = profile.only("HEAP DUMP")
    records = dump.all("object", "array", "primitives", "class")
    by_id = {record[0]: record for record in records}
    assert dump.head[0] == len(records) == len(by_id)
    targets = dump.all("field", "short field", "element", "static", "constant")
    assert {target for _, target in targets} <= by_id.keys()
    assert {
        name: n for name, n in dump.objects().items() if "Known" in name and "$$" not in name
    } == {
        "Known$Child": 4,
        "Known$Child[]": 1,
        "Known$Parent": 1,
        "Known$Parent[]": 3,
        "Known$Parent[][]": 1,
        "Known$Local": 1,
        "Known$Lock": 1,
    }

    known = statics(dump, "Known")
    children, rows = dump.references(known["CHILDREN"]), dump.references(known["grid"])
    assert list(children) == [0, 1, 2, 3] and by_id[known["CHILDREN"]][3] == 6
    assert list(dump.references(children[1]).items())[0] == ("link", children[0])
    assert by_id[known["longs"]][1::2] == (1_600_000, 200_000)
    for made in children[0], rows[0], rows[1]:
        assert profile.traces[by_id[made][2]].methods == ["Known.fill", "Known.main"]
    assert profile.traces[by_id[children[3]][2]].methods[0] == "Known$Child.copy"

    assert dump.lines[0] == ("thread", (0, 200000, 300000))
    holder = profile.threads["holder"]
    (local,) = [record[0] for record in dump.all("object") if record[3] == "Known$Local"]
    assert [root for root in dump.all("stack") if root[0] == local] == [(local, holder, 0)]
    ((thread, _, trace),) = [root for root in dump.all("thread") if root[1] == holder]
    assert profile.traces[trace].methods[0] == "Known.hold"
    assert (thread, holder, "holder", "main") in profile.events.all("start")


def test_a_blocked_thread_is_at_its_synchronized_statement(jdk, launch):
    jvm = launch(jdk, "Stalls")
    jvm.attach("hprof", "heap=dump,file=out")
    jvm.attach("hprof", "stop")
    jvm.finish()
    profile = Profile(Path("out"))
    stacks = [profile.traces[trace] for _, _, trace in profile.only("HEAP DUMP").all("thread")]
    tops = [stack.places[0] for stack in stacks if stack.methods[:1] == ["Stalls.enter"]]
    assert tops == ["Stalls.java:14"] * 2


def test_q4_threads_have_their_own_ids(newest_jdk):
    newest_jdk.run(hprof("cpu=samples"), "Crowd", "platform", 20, 1)
    starts = Profile().events.all("start")
    assert len({start[0] for start in starts}) == len(starts) > 20


def test_an_untracked_dump_without_array_contents(newest_jdk, launch):
    dump = dump_known(newest_jdk, launch, "heap=dump,track=n,primarrays=n").only("HEAP DUMP")
    assert dump.objects()["Known$Child"] == 4
    assert {record[2] for record in dump.all("object")} == {300000}
    assert {record[3] for record in dump.all("primitives")} == {0}


@pytest.mark.jdks(21, 25)
def test_virtual_threads_in_a_dump(jdk, launch):
    if jdk.version < 21:
        pytest.skip("this JDK has no virtual threads")
    dump = dump_known(jdk, launch, "heap=dump,track=n", "virtual").only("HEAP DUMP")
    classes = {record[0]: record[3] for record in dump.all("object")}
    (owner,) = {
        thread for held, thread, _ in dump.all("stack") if classes.get(held) == "Known$Local"
    }
    (thread,) = [thread for thread, serial, _ in dump.all("thread") if serial == owner]
    assert classes[thread] == "java.lang.VirtualThread"


def test_q6_sites_count_past_32_bits(newest_jdk):
    newest_jdk.run(hprof("heap=sites,cutoff=0"), "Busy", "litter")
    profile = Profile()
    (row,) = [row for row in profile.only("SITES").rows if row.allocated == 4200]
    assert (row.bytes, row.live, row.name) == (4200 * (2**20 + 16), 1, "byte[]")

    newest_jdk.run(hprof("heap=sites,cutoff=0.25,format=b"), "Busy", "litter")
    (sites,) = read_all()[1][SITES]
    assert (sites.flags, sites.cutoff) == (0, 0.25) and sites.bytes > row.bytes
    assert sites.rows[0] == (
        8,
        "byte[]",
        ["Busy.litter", "Busy.main"],
        2**20 + 16,
        1,
        2**32 - 1,
        4200,
    )
    assert all(site.live_bytes >= sites.live_bytes / 4 for site in sites.rows)


@pytest.mark.parametrize("lineno", ["y", "n"])
def test_q7_no_two_traces_print_the_same(newest_jdk, lineno):
    newest_jdk.run(hprof(f"heap=sites,cpu=samples,cutoff=0,lineno={lineno}"), "Invisible")
    profile = Profile()
    assert len({str(trace) for trace in profile.traces.values()}) == len(profile.traces) > 20
    rows = profile.only("SITES").rows
    assert len({(row.trace, row.name) for row in rows}) == len(rows)
    places = [place for trace in profile.traces.values() for place in trace.places]
    assert all(place.endswith(":Unknown line") for place in places) == (lineno == "n")


def test_q8_objects_count_at_the_new(jdk):
    jdk.run(hprof("heap=sites,cutoff=0"), "Frames")
    profile = Profile()
    table = profile.only("SITES")
    found = {(r.name, *profile.traces[r.trace].places): r.allocated for r in table.rows}
    assert found["Frames$Kid", "Frames.java:44"] == 1000
    assert found["Frames$Box", "Frames.java:35", "Frames.java:42"] == 1000
    sizes = [row.live_bytes for row in table.rows]
    assert sizes == sorted(sizes, reverse=True) and table.rows[-1].accum == 100


def test_sites_of_each_thread(jdk, threads):
    jdk.run(hprof("heap=sites,cutoff=0,thread=y"), "Busy", "share", *threads)
    profile = Profile()
    rows = [row for row in profile.only("SITES").rows if row.name == "Busy"]
    found = {profile.traces[row.trace].thread: row.allocated for row in rows}
    assert found == {profile.threads["first"]: 100, profile.threads["second"]: 200}


def test_a_dump_past_four_gigabytes(jdk):
    jdk.run("-Xmx6g", "-XX:+UseG1GC", hprof("heap=all"), "LiveHeap", "big")
    text = Path("out").read_text()
    assert "(sz=4320000000, trace=" in text and " 4320000016    1 4320000016     1 " in text


def test_a_dump_of_a_full_heap(jdk):
    result = jdk.run("-Xmx16m", "-XX:+UseG1GC", hprof("heap=all,monitor=y"), "HaltsFull")
    assert result.stderr.endswith(" done.\n")
    assert Path("out").read_text().count(" nelems=1000, ") > 1000


@pytest.mark.every_jdk
def test_the_jvms_own_dumper(jdk, launch):
    jvm = launch(jdk, "-Xmx64m", "Workout")
    jvm.tell("go")
    jvm.attach("hprof", "heap=dump, format=b, Dumper=JVM, file=one.hprof, verbose=n, doe=n")
    jvm.attach("hprof", "report")
    assert "move it away" in jvm.attach("hprof", "report", status=1).stderr
    Path("one.hprof").rename("first.hprof")
    jvm.attach("hprof", "stop")
    jvm.finish()
    assert sorted(path.name for path in Path().glob("*.hprof")) == ["first.hprof", "one.hprof"]
    for name in "first.hprof", "one.hprof":
        assert Path(name).stat().st_mode & 0o77 == 0
        assert instances_in_jvm_dump(Path(name).read_bytes(), b"Workout$Kept") == 1000


def test_the_jvms_own_dumper_at_the_exit(jdk, collector):
    flag = agent("hprof", "heap=dump,format=b,dumper=jvm")
    jdk.run("-Xmx64m", *collector, flag, "Workout", input="go\n")
    assert instances_in_jvm_dump(Path("java.hprof").read_bytes(), b"Workout$Kept") == 1000


def test_the_jvms_own_dumper_says_when_the_jvm_declines_to_collect(newest_jdk, launch):
    jvm = launch(newest_jdk, "-Xmx64m", "-XX:+UseShenandoahGC", "-XX:+DisableExplicitGC", "Workout")
    jvm.attach("hprof", "heap=dump,format=b,dumper=jvm,file=heap.hprof,doe=n")
    assert "the JVM declined to collect" in jvm.attach("hprof", "report").stderr


def test_the_jvms_own_dumper_spares_an_existing_file(newest_jdk):
    Path("heap").write_text("kept")
    flag = agent("hprof", "heap=dump,format=b,dumper=jvm,force=n,file=heap")
    newest_jdk.run("-Xmx64m", flag, "Workout", input="go\n")
    (dump,) = Path().glob("heap.*")
    assert instances_in_jvm_dump(dump.read_bytes(), b"Workout$Kept") == 1000
    assert Path("heap").read_text() == "kept"


def instances_in_jvm_dump(data, name):
    """Finds the name's record, then its class's, then the instances, which have one int."""
    assert data.startswith(b"JAVA PROFILE 1.0.2\0\0\0\0\x08")
    size = (8 + len(name)).to_bytes(4, "big")
    string = re.search(re.escape(size) + b"(.{8})" + re.escape(name), data, re.S)[1]
    klass = re.search(b"\0\0\0\x18.{4}(.{8}).{4}" + re.escape(string), data, re.S)[1]
    return len(re.findall(b"\x21.{12}" + re.escape(klass) + b"\0{3}\x04", data, re.S))
