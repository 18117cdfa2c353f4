"""Reports that can be left running and compared: pprof, delta, %n, keep=, under= and width=."""

import gzip
import re
from pathlib import Path

import pprof
import pytest
from harness import ODD_NAME_IN_TEXT, ROOT, agent, records

HEAP = "alloc_objects/count alloc_space/bytes{} inuse_objects/count inuse_space/bytes{}"
DELAY = "contentions/count delay/nanoseconds[dflt]"
# Of the agents that add up: options, the measure that counts, and the class that Rounds gives them.
COUNTERS = {
    "heapTracker": ("include=Rounds.allocate", "alloc_objects", "Rounds$Item"),
    "exceptionTracker": ("class=Rounds$Oops", "exceptions", "Rounds$Oops"),
    "waiters": ("quiet", "contentions", "Rounds$Gate"),
    "parkers": ("quiet", "contentions", "Rounds$Gate"),
}


def counters(options):
    return [agent(name, f"{COUNTERS[name][0]},{options}".format(name)) for name in COUNTERS]


def sides(path, measure, type_name, *args):
    """What pprof counts under Rounds.left and Rounds.right."""
    focus = f"-tagfocus=class=^{re.escape(type_name)}$"
    rows = pprof.top(f"-sample_index={measure}", focus, *args, path)
    return tuple(rows.get(f"Rounds.{side}", (0, 0))[1] for side in ("left", "right"))


def two_intervals(jvm, names):
    jvm.tell("left 7")
    jvm.tell("right 2")
    for name in names:
        said = jvm.attach(name, "report").stderr
        assert re.search(rf"the report went to .*{name}-1\.\w+\n", said)
    jvm.tell("left 3")
    jvm.tell("right 11")
    jvm.finish()


def test_two_intervals_in_pprof(jdk, launch):
    jvm = launch(jdk, *counters("delta,file={}-%n.pprof"), "Rounds")
    two_intervals(jvm, COUNTERS)
    for name, (_, measure, type_name) in COUNTERS.items():
        first, second = (jvm.directory / f"{name}-{n}.pprof" for n in (1, 2))
        assert sides(first, measure, type_name) == (7, 2), name
        assert sides(second, measure, type_name) == (3, 11), name
        assert sides(second, measure, type_name, f"-diff_base={first}") == (-4, 9), name
    heap = jvm.directory / "heapTracker-2.pprof"
    assert sides(heap, "inuse_objects", "Rounds$Item") == (10, 13)
    assert pprof.measures(heap) == HEAP.format("[dflt]", "")
    assert re.search(
        "agent: heapTracker\noptions: include=Rounds.allocate,delta,file=heapTracker-%n.pprof\n"
        rf"pid: {jvm.pid}\nmain class: Rounds\nJDK: {jdk.version} \(.+ VM .+\)\n"
        r"Type: alloc_space\nTime: .+\nDuration: ",
        pprof.run("-top", heap),
    )
    assert pprof.measures(jvm.directory / "waiters-2.pprof") == DELAY
    assert pprof.measures(jvm.directory / "parkers-2.pprof") == DELAY


def test_delta_and_under_in_json(jdk, launch):
    jvm = launch(jdk, *counters("DELTA, under = Rounds.right,file={}-%n.json"), "Rounds")
    two_intervals(jvm, COUNTERS)
    fields = dict(
        heapTracker=("sites", "allocated_objects"),
        exceptionTracker=("exceptions", "count"),
        waiters=("top", "contends"),
        parkers=("top", "parks"),
    )
    for name, (rows, count) in fields.items():
        (first,), (second,) = (records(jvm.directory / f"{name}-{n}.json") for n in (1, 2))
        counts = [
            sum(row[count] for row in report[rows] if row["class_name"] == COUNTERS[name][2])
            for report in (first, second)
        ]
        assert counts == [2, 11], name
        assert first["since"] <= first["time"] <= second["since"] <= second["time"]


def test_totals_lines_and_compression(newest_jdk):
    flags = [
        agent("heapTracker", "include=Rounds.allocate,file=heap.PB.GZ"),
        agent("exceptionTracker", "notUnder=Rounds.left,file=thrown.pb"),
        agent("whyAlive", "class=Rounds$Item,format=pprof,file=why"),
        agent("threadViewer", "file=threads.pprof"),
    ]
    newest_jdk.run(*flags, "Rounds", input="left 5\nright 4\n")
    assert b"Rounds.allocate" in gzip.decompress(Path("heap.PB.GZ").read_bytes())
    assert pprof.measures("heap.PB.GZ") == HEAP.format("", "[dflt]")
    source = ROOT / "tests/java/programs/Rounds.java"
    line = source.read_text().splitlines().index("        KEPT.add(new Item());") + 1
    items = "-tagfocus=Item", "-unit=B", "heap.PB.GZ"
    rows = pprof.top("-lines", *items)
    assert rows[f"Rounds.allocate Rounds.java:{line}"] == (9 * 16, 9 * 16)
    listing = pprof.run("-list=Rounds.allocate", f"-source_path={source.parent}", *items)
    assert re.search(r"144B +144B .*KEPT.add", listing)
    assert sides("thrown.pb", "exceptions", "Rounds$Oops") == (0, 4)
    assert pprof.top("-sample_index=inuse_objects", "why")["static Rounds.KEPT"] == (0, 9)
    assert pprof.measures("threads.pprof") == "threads/count[dflt]"
    assert "WAITING" in pprof.run("-tags", "threads.pprof")
    assert "java/lang/ref/Finalizer.java" in pprof.top("-files", "threads.pprof")


def test_a_large_compressed_profile_and_odd_names(newest_jdk):
    newest_jdk.run(agent("heapTracker", "file=heap.pprof.gz"), "OddNames")
    assert len(gzip.decompress(Path("heap.pprof.gz").read_bytes())) > 1 << 16  # several blocks
    assert ODD_NAME_IN_TEXT in pprof.run("-raw", "heap.pprof.gz")


@pytest.mark.parametrize(
    "mode, measure, type_name",
    [("heap=sites", "alloc_objects", "Rounds$Item"), ("cpu=times", "calls", None)],
)
def test_hprof(newest_jdk, launch, mode, measure, type_name):
    options = f"{mode},delta,under=Rounds.allocate,file=hprof-%n.pprof"
    jvm = launch(newest_jdk, agent("hprof", options), "Rounds")
    two_intervals(jvm, ["hprof"])
    paths = [jvm.directory / f"hprof-{n}.pprof" for n in (1, 2)]
    only = [f"-tagfocus=class={re.escape(type_name)}"] if type_name else []
    counts = [pprof.top(f"-sample_index={measure}", *only, path) for path in paths]
    assert [rows["Rounds.allocate"][0] for rows in counts] == [9, 14]
    assert not any("Rounds.fail" in rows for rows in counts)
    assert counts[0]["Rounds.step"][1] == counts[0]["Rounds.allocate"][1]  # under= cuts nothing


def test_keep_removes_only_what_this_run_wrote(newest_jdk, launch):
    Path("2.json").write_text("an earlier run's")
    jvm = launch(newest_jdk, "Puppet")
    jvm.attach("threadViewer", "period=1h,keep=2,virtual=n,file=%n.json")
    for _ in range(2):
        jvm.attach("threadViewer", "report")
    Path("3.json").unlink()
    Path("3.json").write_text("the user's")
    for _ in range(3):
        jvm.attach("threadViewer", "report")
    assert jvm.attach("threadViewer", "stop").stderr.endswith("/7.json\n")
    jvm.finish()
    assert sorted(path.stem for path in Path().glob("*.json")) == list("2367")
    assert [Path(f"{n}.json").read_text() for n in "23"] == ["an earlier run's", "the user's"]
    assert [r["cause"] for n in "67" for r in records(Path(f"{n}.json"))] == ["request", "stop"]


def test_a_series_outlives_its_directory(newest_jdk, launch):
    Path("out").mkdir()
    jvm = launch(newest_jdk, "Puppet")
    jvm.attach("mtrace", "include=Puppet.work,file=out/%n.txt")
    jvm.attach("mtrace", "report")
    Path("out").rename("old")
    assert "No such file" in jvm.attach("mtrace", "report", status=1).stderr
    Path("out").mkdir()
    jvm.tell("call 3")
    jvm.finish()
    assert "Class Puppet 3 calls" in Path("out/2.txt").read_text()


def test_heap_viewer_filters_classes(newest_jdk):
    def report(options):
        output = newest_jdk.run(agent("heapViewer", options), "Rounds", input="left 5\n").stdout
        (record,) = records(output)
        assert record["objects"] == sum(row["objects"] for row in record["classes"])
        return {row["class_name"]: row["objects"] for row in record["classes"]}

    assert report("format=json,include=*Item;Rounds$,exclude=Rounds$$;java") == {
        "Rounds$Item": 5,
        "Rounds$Gate": 1,
    }
    assert list(report("format=json,include=byte[].")) == ["byte[]"]


def test_width_folds_and_loses_nothing(newest_jdk):
    def rows(options):
        flag = agent("heapTracker", f"include=Rounds.allocate,types,file=out,{options}")
        newest_jdk.run(flag, "Rounds", input="left 5\nright 4\n")
        return Path("out").read_text()

    wide, folded = rows(""), rows("width=40")
    assert max(map(len, wide.splitlines())) > 150 and max(map(len, folded.splitlines())) <= 40
    assert folded.replace("\n" + " " * 8, "") == wide


def test_a_class_has_one_spelling(newest_jdk):
    options = dict(
        mtrace="include=java.util.ArrayList.add",
        minst="include=java.util.ArrayList.add",
        heapViewer="max=9999",
        heapTracker="include=Rounds.<clinit>",
    )
    flags = [agent(name, f"{own},file={name}.json") for name, own in options.items()]
    newest_jdk.run(*flags, "Rounds", input="left 1\n")
    for name in options:
        text = Path(f"{name}.json").read_text()
        assert '"class_name":"java.util.ArrayList"' in text
        assert text.count('"class":') == text.count('"class_name":')


@pytest.mark.parametrize(
    "name, options, message",
    [
        ("waiters", "format=pprof", "Format pprof is binary, and needs file="),
        ("waiters", "append,file=x.pprof", "holds one run"),
        ("mtrace", "file=x.pb.gz", "Unknown format: pprof"),
        ("heapViewer", "delta", "Option delta is for agents that add up over time"),
        ("whyAlive", "under=com.", "are for agents that rank stacks"),
        ("hprof", "cpu=samples,file=%n.txt", "need a file of .pprof"),
        ("compiledMethodLoad", "file=%n.map", "this output has none"),
        ("waiters", "keep=2,file=x%%n", "Option keep needs %n"),
        ("waiters", "width=80,file=x.json", "Option width is for the format text"),
        ("waiters", "standby,delta", "standby stands alone"),
    ],
)
def test_options_that_make_no_sense(newest_jdk, name, options, message):
    result = newest_jdk.run(agent(name, options), "Frames", status=1 if name == "hprof" else 3)
    assert message in result.stderr and not list(Path().iterdir())
