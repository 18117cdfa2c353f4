from collections import Counter
from pathlib import Path

import pytest
from harness import COLLECTORS, agent, records

ITEMS = "class=Holders.Item,max=99,format=json"


def chains(report):
    return {" -> ".join(row["chain"]): row["objects"] for row in report["chains"]}


@pytest.mark.quick
@pytest.mark.every_jdk
def test_each_object_is_in_the_row_of_its_holder(jdk, launch):
    jvm = launch(jdk, "Holders")
    (report,) = records(jvm.attach("whyAlive", ITEMS).stdout)
    found = chains(report)
    by_root = {}
    for row in report["chains"]:
        by_root.setdefault(row["chain"][0], []).append(row["objects"])
    assert {root: sum(counts) for root, counts in by_root.items()} == {
        "static Holders.MAP": 50_000,
        "static Holders.LIST": 40_000,
        "static Holders.TREE": 3000,
        "static Holders.hops": 2000,
        "static Holders.DERIVED": 100,
        "static Holders.soft": 20,
        "local in Holders.main": 5,
    }
    assert max(map(len, by_root.values())) <= 2
    assert max(len(row["chain"]) for row in report["chains"]) <= 5
    hashed = "static Holders.MAP -> java.util.HashMap.table -> [] -> java.util.HashMap$Node.value"
    assert found[hashed] == 50_000
    assert found["static Holders.DERIVED -> Holders$Base.inherited -> []"] == 100
    listed = (
        "static Holders.LIST -> java.util.LinkedList.{} -> java.util.LinkedList$Node.{} -> ... "
    )
    listed += "-> java.util.LinkedList$Node.item"
    from_either_end = [listed.format("first", "next"), listed.format("last", "prev")]
    assert sum(found.get(chain, 0) for chain in from_either_end) == 39_999
    faint = [(r["strength"], r["objects"]) for r in report["chains"] if r["strength"] != "strong"]
    assert faint == [("soft", 20)]

    (census,) = records(jvm.attach("heapViewer", "format=json").stdout)
    (items,) = [row for row in census["classes"] if row["class"] == "LHolders$Item;"]
    assert (report["objects"], report["bytes"]) == (items["objects"], items["bytes"])
    assert jvm.finish() == "ready\n"


@pytest.mark.every_jdk
def test_the_pin_of_a_loader(jdk, launch):
    jvm = launch(jdk, "Holders")
    for options in "loaders", "class=Holders$PluginLoader":
        (report,) = records(jvm.attach("whyAlive", f"{options},max=99,format=json").stdout)
        (row,) = [row for row in report["chains"] if row["class"] == "Holders$PluginLoader"]
        assert row["objects"] == 1 and row["chain"][-3:] == [
            "java.lang.ThreadLocal$ThreadLocalMap$Entry.value",
            "class of a Holders$Plugin",
            "loader of Holders$Plugin",
        ]


def test_at_exit_under_each_collector(jdk, collector):
    output = jdk.run(*collector, agent("whyAlive", "class=LiveHeap$Chain"), "LiveHeap").stdout
    assert " 100000 objects, 1600000 bytes of" in output or " 100000 objects, 2400000 " in output
    assert "showing 1 of 1 chains" in output


def test_on_oom(jdk):
    flag = agent("whyAlive", "onOOM,file=out.json")
    jdk.run("-Xmx8m", "-XX:+UseSerialGC", flag, "DiesOfOom", status=1)
    at_oom, at_exit = records(Path("out.json"))
    assert (at_oom["cause"], at_exit["cause"]) == ("oom", "exit")
    top = at_oom["chains"][0]
    assert top["chain"] == ["static DiesOfOom.head", "DiesOfOom$Node.next", "..."]
    assert top["class"] == "DiesOfOom$Node" and top["objects"] > 300_000


def test_collapsed_and_a_misspelt_class(newest_jdk, launch):
    jvm = launch(newest_jdk, "Holders")
    text = jvm.attach("whyAlive", "class= Holders/Item ;,format=collapsed").stdout
    assert "static Holders.DERIVED;Holders$Base.inherited;[];Holders$Item 1600\n" in text
    error = jvm.attach("whyAlive", "class=Holders$Itme", status=1).stderr
    assert "no class Holders$Itme is loaded (the nearest is Holders$Item)" in error


def test_real_programs(jdk, real_program):
    flag = agent("whyAlive", "class=java.lang.Runtime,format=json")
    (report,) = records(jdk.run(flag, *real_program).stdout)
    assert chains(report) == {"static java.lang.Runtime.currentRuntime": 1}


@pytest.mark.parametrize("more", [[], ["local"]])
def test_a_leak_in_a_large_heap(jdk, launch, more):
    jvm = launch(jdk, "-Xmx512m", "Ballast", *more)
    (report,) = records(jvm.attach("whyAlive", "class=Ballast.Leak,format=json").stdout)
    table = "java.util.HashMap.table -> [] -> java.util.HashMap$Node.value"
    right = {f"static Ballast.LEAKY -> {table}": 5000}
    if more:
        right["local in Ballast.main -> java.util.ArrayList.elementData -> []"] = 3
    assert chains(report) == right


@pytest.mark.every_jdk
def test_holders_that_the_walk_leaves_out_in_a_busy_program(jdk, launch):
    jvm = launch(jdk, "-Xmx128m", "HiddenHolders")

    def rows(*classes):
        names = ";".join(f"HiddenHolders${name}" for name in classes)
        (report,) = records(jvm.attach("whyAlive", f"class={names},max=99,format=json").stdout)
        assert report["remark"] is None
        return report["chains"]

    loaders = rows("Loader")
    assert [(row["objects"], row["strength"]) for row in loaders] == [(1, "strong")] * 4
    ends = {row["chain"][0]: row["chain"][-1] for row in loaders}
    assert ends == {
        "static HiddenHolders.unlinked": "loader of HiddenHolders$Plugin",
        "static HiddenHolders.array": "loader of HiddenHolders$Plugin[]",
        "static HiddenHolders.thrown": "loader of HiddenHolders$Plugin",
        "java.lang.Class.classValueMap of java.lang.String": "java.lang.ClassValue$Entry.value",
    }

    found = Counter()
    for row in rows("Connection", "Junk", "$Lambda"):
        found[row["class"].removeprefix("HiddenHolders$"), row["strength"]] += row["objects"]
    assert 1 <= found.pop(("Junk", "strong")) <= 2  # the second is in a local variable
    assert found == {
        ("Connection", "finalizer"): 299,
        ("Connection", "strong"): 1,
        ("$Lambda", "unknown"): 1,
    }


def test_no_number_where_garbage_cannot_be_told_apart(newest_jdk, launch):
    jvm = launch(newest_jdk, "-Xmx128m", *COLLECTORS["ZGC"], "HiddenHolders")
    (report,) = records(jvm.attach("whyAlive", "class=HiddenHolders$$Lambda,format=json").stdout)
    assert not report["chains"] and "cannot be told from new garbage" in report["remark"]
