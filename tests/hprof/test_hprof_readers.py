"""hprof beside what others wrote: JDK 8's HPROF and jhat, VisualVM, and the JVM's own heap dump."""

from collections import Counter
from pathlib import Path

import pytest
from harness import CLASSES, ROOT, build_jdk, command
from hprof_binary import SITES, jhat, read_all
from hprof_text import Profile, call_pairs, hprof, request_dump

VISUALVM = "/usr/share/visualvm/visualvm/modules/org-graalvm-visualvm-lib-jfluid-heap.jar"
CHILD = (
    "object Known$Child.flag=true Known$Child.hidden={0} Known$Child.large=-9223372036854775803"
    " Known$Child.letter=x Known$Child.precise=-2.25 Known$Child.single=1.5 Known$Child.small=-300"
    " Known$Child.text=child {0} Known$Child.tiny=-2 Known$Parent.hidden=11 Known$Parent.link={1}"
)
KNOWN = [
    "count Known$Child 4",
    "count Known$Parent 1",
    "count Known$Parent[] 3",
    "count Known$Junk 0",
    CHILD.format(0, "Known$Parent"),
    CHILD.format(0, "Known$Parent"),
    CHILD.format(1, "(child 0)"),
    CHILD.format(2, "(child 1)"),
    "static Known$Left.LEFT=2",
    "static Known$Right.RIGHT=r",
    "static Known$Parent.ratio=0.25",
    "static Known$Child.count=1099511627776",
    "static Known$Child.title=h<e9>llo <4e16>",
    "static Known.CHILDREN=Known$Child[]6[0=(child 0), 1=(child 1), 2=(child 2), 3=(child 0)]",
    "static Known.ARRAYS=java.lang.Object[]9[0=boolean[]2[0=true, 1=false], 1=byte[]2[0=-1, 1=2],"
    " 2=char[]2[0=a, 1=b], 3=short[]2[0=-3, 1=4], 4=int[]2[0=-5, 1=1073741824],"
    " 5=long[]2[0=-6, 1=1152921504606846976], 6=float[]1[0=0.5], 7=double[]1[0=-0.125],"
    " 8=int[]0[]]",
    "static Known.grid=Known$Parent[][]2[0=Known$Parent[]5[], 1=Known$Parent[]5[]]",
    "static Known.longs=long[]200000[199999=77]",
    "static Known.sparse=Known$Parent[]300000[299990=(child 2)]",
    "root Known$Local in hold of holder",
]


@pytest.fixture(scope="module")
def visualvm(tmp_path_factory):
    """Gives a Counter of lines for each dump of Known."""
    classes, jdk = tmp_path_factory.mktemp("describe"), build_jdk()
    source = ROOT / "tests/hprof/Describe.java"
    command(
        jdk.tool("javac"), "-Xlint:all,-path", "-Werror", "-cp", VISUALVM, "-d", classes, source
    )

    def describe(*paths):
        output = command(
            jdk.tool("java"), "-cp", f"{classes}:{VISUALVM}", "Describe", *paths
        ).stdout
        return [Counter(part.splitlines()) for part in output.split("\n\n")[:-1]]

    return describe


def test_visualvm_reads_what_the_jvm_itself_dumps(jdk, launch, visualvm):
    jvm = launch(jdk, hprof("heap=dump,format=b,doe=n"), "Known")
    request_dump(jvm)
    command(jdk.tool("jcmd"), jvm.pid, "GC.heap_dump", Path("own").resolve())
    jvm.finish()
    ours, own = visualvm(jvm.directory / "out", "own")
    assert not Counter(KNOWN) - ours
    # Nothing leads JVMTI to an array class that has no instances.
    assert not ours - own
    assert [line for line in own - ours if not line.endswith("[] 0")] == []


def test_without_primitive_values(newest_jdk, launch, visualvm):
    jvm = launch(newest_jdk, hprof("heap=dump,format=b,doe=n,primfields=n"), "Known")
    request_dump(jvm)
    jvm.finish()
    (found,) = visualvm(jvm.directory / "out")
    assert found["object Known$Parent.hidden=0 Known$Parent.link=null"] == 1
    assert found["static Known$Child.count=0"] == 1


def test_jhat_reads_all_modes(jdk, jdk8):
    jdk.run(hprof("heap=all,cpu=samples,thread=y,format=b"), "Unload")
    (sites,) = read_all()[1][SITES]
    # A dump lacks what only Class objects hold.
    assert jhat(jdk8, "out") == pytest.approx(sites.live, rel=0.25)


def test_jhat_reads_each_dump_of_a_file(newest_jdk, jdk8, launch):
    jvm = launch(newest_jdk, hprof("heap=dump,format=b"), "Puppet")
    request_dump(jvm)
    jvm.tell("keep 50000")
    jvm.finish()
    first, second = (jhat(jdk8, f"{jvm.directory}/out#{number}") for number in (1, 2))
    assert second - first == pytest.approx(50000, rel=0.1)


def test_jhat_reads_a_real_program(jdk, jdk8, real_program):
    jdk.run(hprof("heap=dump,format=b,track=n,primarrays=n"), *real_program)
    assert jhat(jdk8, "out") > 10_000


def both(jdk8, options, *args):
    """Runs the original and ours."""
    command(jdk8.tool("java"), f"-agentlib:hprof={options},file=old", "-cp", CLASSES, *args)
    jdk8.run(hprof(options), *args)
    return Path("old"), Path("out")


def only(counts, program):
    return {name: n for name, n in counts.items() if str(name).startswith(program) and n}


def test_the_original_has_the_same_layouts(jdk8):
    old, new = map(Profile, both(jdk8, "heap=all,cpu=samples,monitor=y,thread=y", "Monitors"))
    assert old.names == [name for name in new.names if name != "MONITOR TIME"]  # Q1
    assert {kind for kind, _ in old.events.lines} == {kind for kind, _ in new.events.lines}
    assert old.threads["main"] == new.threads["main"]
    for name in "HEAP DUMP", "SITES":
        kinds = [{kind for kind, _ in profile.only(name).lines} for profile in (old, new)]
        assert kinds[0] - {"local", "stack", "busy"} <= kinds[1]  # Which threads run is chance.


def test_the_original_counts_the_same_calls(jdk8):
    old, new = (
        {(*profile.traces[row.trace].methods,): row.count for row in profile.only("CPU TIME").rows}
        for profile in map(Profile, both(jdk8, "cpu=times,cutoff=0", "Frames"))
    )
    # The original leaves out what took 0 ms, and keeps the two constructors of Base apart (Q7).
    stacks = [s for s in old if s and s[0].startswith("Frames") and "Base" not in s[0]]
    assert stacks and [old[stack] for stack in stacks] == [new[stack] for stack in stacks]


def test_the_original_lists_the_same_callers(jdk8):
    old, new = (
        {pair: count for pair, (count, _) in call_pairs(path).items() if pair[0][:6] == "Frames"}
        for path in both(jdk8, "cpu=old", "Frames")
    )
    assert old == new and len(new) == 14


def test_the_original_counts_the_same_objects(jdk8):
    old, new = map(Profile, both(jdk8, "heap=sites,cutoff=0", "LiveHeap"))
    counts = [only(p.only("SITES").sum("allocated"), "LiveHeap$") for p in (old, new)]
    # The original takes each class for one more instance of itself.
    assert counts[0] == {name: n + 1 for name, n in counts[1].items()} and len(counts[0]) == 5


def test_the_original_has_the_same_binary_records(jdk8):
    old, new = map(read_all, both(jdk8, "heap=sites,cpu=samples,format=b,cutoff=0", "Frames"))
    assert old[0].settings == new[0].settings and old[1].keys() == new[1].keys()
    for _, found in old, new:
        assert ("Frames$Box", 1000) in [
            (site.name, site.allocated) for site in found[SITES][0].rows
        ]
    assert all(site.name for site in new[1][SITES][0].rows)  # the original leaves some undefined
