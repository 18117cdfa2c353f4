"""What holders retain and share. The truth is what a collection frees once the field is null."""

import re

import pytest
from harness import BUILD, agent, records

# With these flags the used heap after a collection is exactly the sum of the live objects.
EXACT_HEAP = ["-Xmx128m", "-XX:+UseSerialGC", "-XX:MarkSweepDeadRatio=0", "-XX:-UseTLAB"]
ITEM = 1016 + 16  # a Hoards$Item and its array


def ask(jvm, options=""):
    (report,) = records(jvm.attach("whyAlive", f"{options},format=json".lstrip(",")).stdout)
    return report, {row["holder"]: row for row in report.get("retained", [])}


def freed(jvm, fields):
    jvm.tell(fields)
    return int(re.findall(r"freed (-?\d+)", jvm.stdout)[-1])


@pytest.mark.quick
@pytest.mark.every_jdk
def test_two_maps_that_share_their_values(jdk, launch):
    jvm = launch(jdk, *EXACT_HEAP, "Retainers")
    report, holders = ask(jvm)
    index, history = report["retained"][:2]
    assert (index["holder"], history["holder"]) == ("Retainers.index", "Retainers.history")
    assert index["chain"] == ["static Retainers.APP", "Retainers.index"]
    assert index["exact"] and history["exact"] and index["objects"] == 2 * 5000 + 2
    (share,) = index["shared"]
    assert (share["with"], share["exact"], share["with_others"]) == (history["holder"], True, False)
    assert history["shared"] == [share | {"with": index["holder"]}]

    text = jvm.attach("whyAlive").stdout
    assert f"Retainers.index\n  retains {index['bytes']} bytes (" in text
    assert "static Retainers.APP\n  -> Retainers.index\n  -> Retainers.history\n" in text
    assert re.search(r"About 20\d{5} more bytes are only softly reachable", text)

    assert freed(jvm, "index") == index["bytes"]
    assert freed(jvm, "history") == history["bytes"] + share["bytes"]
    jvm.finish()


@pytest.mark.every_jdk
def test_retained_is_what_clearing_the_field_frees(jdk, launch):
    jvm = launch(jdk, *EXACT_HEAP, "Retainers")
    fields = "rows ring list alsoLocal nothing history".split()
    named = ",".join(f"retained=Retainers.{field}" for field in fields + ["plugin"])
    _, holders = ask(jvm, named)
    assert all(holder["exact"] for holder in holders.values()) and len(holders) == 7
    assert holders["Retainers.ring"]["objects"] == 9000
    assert [s["with"] for s in holders["Retainers.alsoLocal"]["shared"]] == [
        "local in Retainers.main"
    ]
    assert [s["with"] for s in holders["Retainers.history"]["shared"]] == ["Retainers.index"]
    for field in fields:
        assert holders[f"Retainers.{field}"]["bytes"] == freed(jvm, field), field
    # With a class go a few objects that the JVM holds for the class, and shows to no walk.
    assert 0 <= freed(jvm, "plugin") - holders["Retainers.plugin"]["bytes"] < 1000
    jvm.finish()


def test_a_field_in_every_object_that_has_it(newest_jdk, launch):
    jvm = launch(newest_jdk, "Retainers")
    _, holders = ask(jvm, "retained= Retainers/Base . inherited ;;Retainers$Derived.inherited")
    assert {name: (row["objects"], row["bytes"]) for name, row in holders.items()} == {
        "Retainers$Base.inherited": (30, 30 * 1016),
        "Retainers$Derived.inherited": (10, 10 * 1016),
    }
    _, holders = ask(jvm, "retained=Retainers.APP;Retainers.index")
    assert [row["inside"] for row in holders.values()] == [None, "Retainers.APP"]
    report, holders = ask(jvm, "retained=Retainers.ring,class=Retainers.Ring")
    assert holders["Retainers.ring"]["objects"] == report["objects"] == 9000

    for typed, error in {
        "Retainers.indx": "Retainers has no field indx (the nearest is index)",
        "Retainers.primitive": "Retainers.primitive has a primitive type",
        "Retainer.index": "no class Retainer is loaded (the nearest is Retainers)",
        "index": "retained=index names no field: write CLASS.FIELD",
    }.items():
        assert error in jvm.attach("whyAlive", f"retained={typed}", status=1).stderr


def test_the_same_objects_under_each_collector(jdk, collector):
    flag = agent("whyAlive", "retained=Hoards.USERS,format=json")
    (report,) = records(jdk.run(*collector, flag, "Hoards", "wrappers", input="").stdout)
    (users,) = report["retained"]
    assert users["exact"] and users["objects"] == 4 * 20_000 + 3


@pytest.mark.parametrize(
    "shape, right",
    [
        ("local", {"local in Hoards.main": 20_000}),
        ("thread", {"java.lang.Thread.threadLocals": 20_000}),
        ("wrappers", {"Hoards.USERS": 20_000, "Hoards.ORDERS": 10_000}),
        ("executor", {"java.util.concurrent.ThreadPoolExecutor.workQueue": 20_000}),
    ],
)
def test_the_holder_is_where_the_objects_pile_up(jdk, launch, shape, right):
    report, _ = ask(launch(jdk, "Hoards", shape))
    assert [row["holder"] for row in report["retained"][: len(right)]] == list(right)
    for row, items in zip(report["retained"], right.values()):
        assert row["exact"] and items * ITEM < row["bytes"] < items * ITEM * 1.06
        assert row["classes"][0]["class_name"] == "byte[]"
    if shape == "thread":
        assert report["retained"][0]["chain"] == ["thread", "java.lang.Thread.threadLocals"]


@pytest.mark.jdks(21, 25)
def test_the_locals_of_virtual_threads(jdk, launch):
    if jdk.version < 21:
        pytest.skip("no virtual threads")
    jvm = launch(jdk, "Hoards", "virtual")
    top = ask(jvm)[0]["retained"][0]
    assert (top["holder"], top["objects"]) == ("local in Hoards.hold", 2000 * (2 + 2 * 10))
    assert ask(jvm, "class=Hoards.Item")[0]["objects"] == 20_000


@pytest.mark.every_jdk
def test_a_cache_that_threads_are_using(jdk, launch):
    """Compiled code has the static final map as a constant, and a thread may be inside get."""
    jvm = launch(jdk, "Hoards", "busy")
    for _ in range(3):
        top = ask(jvm)[0]["retained"][0]
        assert top["holder"] == "Hoards.USERS"
        assert abs(top["bytes"] - 20_000 * (ITEM + 48) - 131_152) < 20_000 * ITEM / 100


@pytest.mark.jdks(8, 17, 25)
def test_a_chain_leads_only_through_objects_that_have_the_field(jdk, launch):
    report, _ = ask(launch(jdk, "Hoards", "sessions"), "class=Hoards.Item")
    assert {row["chain"][0] for row in report["chains"]} == {"static Hoards.b"}
    assert report["objects"] == 20_000


def test_the_other_end_of_a_list_is_found(jdk, launch):
    top = ask(launch(jdk, "Hoards", "linked"))[0]["retained"][0]
    (share,) = top["shared"]
    assert {top["holder"], share["with"]} == {"Hoards.a", "Hoards.b"}
    assert (top["bytes"], share["bytes"], share["exact"]) == (0, 100_000 * (24 + 120), True)


def test_three_holders_of_the_same_objects(jdk, launch):
    report, holders = ask(launch(jdk, "Hoards", "three"))
    assert set(holders) == {"Hoards.a", "Hoards.b", "Hoards.c"}
    for row in report["retained"]:
        assert row["objects"] == 2 and all(share["with_others"] for share in row["shared"])
        assert row["shared"][0]["bytes"] == pytest.approx(20_000 * ITEM, rel=0.02)


def test_what_a_worker_drops_is_not_the_holders(newest_jdk, launch):
    jvm = launch(newest_jdk, "-Xmx256m", "Hoards", "job")
    for _ in range(5):
        (holder,) = ask(jvm, "retained=Hoards.l")[0]["retained"]
        assert holder["bytes"] == 16 or not holder["exact"]
        assert holder["bytes"] < 20_000 * ITEM / 10


def test_keys_are_not_taken_for_values(jdk, launch):
    """The walk does not say which of an entry's two strings it visits."""
    text = launch(jdk, "Hoards", "values").attach("whyAlive", "class=java.lang.String,max=2").stdout
    assert "A sample divides the objects among the chains" in text
    (keys,) = re.findall(r"\nstatic Hoards.NAMES \(HashMap keys\)\n  (\d+) objects, ", text)
    assert 196_000 <= int(keys) <= 200_000
    assert "\nstatic Hoards.COUNTRIES (ArrayList)\n  20000 objects, 480000 bytes of " in text


def test_text_folds_and_json_keeps_the_whole_chain(newest_jdk, launch):
    jvm = launch(newest_jdk, "Hoards", "wrappers")
    text = jvm.attach("whyAlive", "class=Hoards.Item").stdout
    assert "static Hoards.USERS -> Hoards$Cache.items (HashMap)\n  20000 objects, " in text
    report, _ = ask(jvm, "class=Hoards.Item")
    assert report["chains"][0]["chain"][1:] == [
        "Hoards$Cache.items",
        "java.util.HashMap.table",
        "[]",
        "java.util.HashMap$Node.value",
    ]


def test_a_walk_that_is_too_long_is_ended(jdk, launch):
    jvm = launch(jdk, "-Xmx512m", "Ballast")
    whole, _ = ask(jvm)
    assert whole["remark"] is None and whole["strong_objects"] > 2 * 1_050_000
    report, holders = ask(jvm, "pause=1ms,retained=Ballast.LARGE")
    assert "the rest of the heap" in report["remark"] and "pause=" in report["remark"]
    assert report["objects"] < whole["objects"] / 2 and not holders["Ballast.LARGE"]["exact"]
    jvm.finish()


def test_the_work_is_bounded(newest_jdk, launch, tmp_path):
    """Twelve holders get a look at the stacks, the survey and four counts, and no collection."""
    log = tmp_path / "stops.log"
    jvm = launch(newest_jdk, f"-Xlog:safepoint:file={log}", "Hoards", "many")
    report, _ = ask(jvm, "max=20")
    exact = [row["exact"] for row in report["retained"]]
    assert exact == [True] * 3 + [False] * 9
    assert report["holders_left_out"] == 0
    assert log.read_text().count("HeapWalkOperation") == 3 + 3
    assert "Collect" not in log.read_text().split("HeapWalkOperation", 1)[1]
    for row in report["retained"]:
        assert row["objects"] == 40_001
    assert "\nFurther holders, beyond max=: 10\n" in jvm.attach("whyAlive", "max=2").stdout


def test_a_full_heap_that_no_walk_can_explain(jdk):
    flags = [f"-agentpath:{BUILD}/tests/native/libhoarder.so", agent("whyAlive", "onOOM")]
    text = jdk.run("-Xmx16m", "-XX:+UseSerialGC", *flags, "Hoards", "none", input="").stdout
    row = r"\n\(no chain: held inside the JVM\)\n  (\d+) objects, (\d+) bytes of long\[\]\n"
    objects, size = map(int, re.search(row, text).groups())
    assert objects > 150 and size // objects == pytest.approx(80_016, rel=0.05)
