"""Agents that take a class, a method or a line, on Kotlin, Scala, Groovy and Clojure."""

from collections import Counter
from pathlib import Path

import pytest
from harness import agent, records
from languages import CLOJURE, SOURCES, class_path

# For each program: its main class, the hits of each place, and the writes of each field. A word
# after a colon is the comment that ends the line.
PROGRAMS = {
    "Shop.kt": (
        "ShopKt",
        {
            "Tax:inlined": 10,
            "Tax.audited": 10,
            "Till:caller": 5,
            "Till:also": 6,
            "Till.open": 6,
            "ShopKt:default": 5,
            "ShopKt.deliver": 5,
            "ShopKt:suspends": 5,
            "ShopKt:resumed": 5,
        },
        {"Till.total": 5, "Till.opened": 6},
    ),
    "Prices.scala": (
        "Prices",
        {
            "Prices.net": 6,
            "Prices:object": 6,
            "Prices.round": 5,
            "Rounding:trait": 5,
            "Prices.digits": 5,
            "Prices:closure": 5,
        },
        {"Prices.total": 1 + 5},
    ),
    "Cart.groovy": (
        "Cart",
        {"Cart.add": 5, "Cart:method": 5, "Cart:closure": 5},
        {"Cart.total": 5},
    ),
    "shop.clj": (
        "clojure.main",
        {
            "my-shop:body": 5,
            "my-shop.net-price": 5,
            "my_shop$net_price.invoke": 5,
            "my-shop.digits": 5,
            "my-shop.Till.bump": 5,
        },
        {"my-shop.Till.total": 1 + 5},
    ),
}
PROBED = "callWatch", "slowCalls"


def with_line(source, place):
    name, _, comment = place.partition(":")
    lines = enumerate((SOURCES / source).read_text().splitlines(), 1)
    ends = (f"// {comment}", f";; {comment}")
    return f"{name}:{next(i for i, text in lines if text.endswith(ends))}" if comment else name


def run(source, newest_jdk, jdk8, *flags):
    main = PROGRAMS[source][0]
    if source.endswith(".clj"):
        program = ["-cp", CLOJURE, main, SOURCES / source]
    else:
        program = [*class_path(source), main]
    return (jdk8 if source.endswith(".groovy") else newest_jdk).run("-Xmx256m", *flags, *program)


@pytest.mark.parametrize("source", PROGRAMS)
def test_hits_and_writes(source, newest_jdk, jdk8):
    _, hits, writes = PROGRAMS[source]
    places = ";".join(with_line(source, place) for place in hits)
    flags = [
        agent("logPoint", f"at={places},file=hits.json"),
        agent("fieldWatch", f"field={';'.join(writes)},file=writes.json"),
    ]
    result = run(source, newest_jdk, jdk8, *flags)
    for file, expected in ("hits.json", hits), ("writes.json", writes):
        counts = [point["count"] for point in records(Path(file))[-1]["points"]]
        assert dict(zip(expected, counts)) == expected
    assert result.stderr == ""
    values = [hit["locals"] for hit in records(Path("hits.json"))[:-1]]
    assert not [found for found in values if found.get("cents", 0) is None]


@pytest.mark.parametrize("source", PROGRAMS)
def test_watched_methods(source, newest_jdk, jdk8):
    expected = {place: calls for place, calls in PROGRAMS[source][1].items() if ":" not in place}
    # Probes do not see an inlined copy, and do see each resumption. The report says both.
    unlike_hits = {"Tax.audited": 0, "ShopKt.deliver": 3 * 5}
    flags = [agent(name, f"at={';'.join(expected)},file={name}.json") for name in PROBED]
    run(source, newest_jdk, jdk8, *flags)
    points = records(Path("callWatch.json"))[-1]["points"]
    methods = records(Path("slowCalls.json"))[-1]["methods"]
    right = [(unlike_hits.get(place, n), place in unlike_hits) for place, n in expected.items()]
    assert [(point["count"], bool(point["not_counted"])) for point in points] == right
    assert [(method["calls"], bool(method["not_counted"])) for method in methods] == right


# An item of a filter, and the calls of each method that it matches.
FILTERS = {
    "Shop.kt": ("Till.open", {"Till$Companion.open": 6, "Till.open": 1}),
    "Prices.scala": ("Prices.net", {"Prices$.net": 6, "Prices.net": 1}),
    "Cart.groovy": ("Cart.add", {"Cart.add": 5}),
    "shop.clj": (
        "my_shop$net_price.invoke",
        {"my_shop$net_price.invoke": 5, "my_shop$net_price.invokeStatic": 5},
    ),
}


@pytest.mark.parametrize("source", FILTERS)
def test_calls(source, newest_jdk, jdk8):
    item, expected = FILTERS[source]
    flags = [agent(name, f"include={item},file={name}.json") for name in ("mtrace", "minst")]
    run(source, newest_jdk, jdk8, *flags)
    report = records(Path("mtrace.json"))[-1]
    methods = [method for row in report["classes"] for method in row["methods"]]
    assert {f"{m['class']}.{m['method']}": m["calls"] for m in methods} == expected
    assert Counter(f"{m['class']}.{m['method']}" for m in records(Path("minst.json"))) == expected


def test_allocations_and_objects_of_a_companion(newest_jdk, jdk8):
    flags = [
        agent("heapTracker", "under=Till.open,allocated,maxDump=999,file=sites.json"),
        agent("heapViewer", "include=Till$Companion,file=heap.json"),
        agent("whyAlive", "class=Till.Companion,file=chains.txt"),
    ]
    run("Shop.kt", newest_jdk, jdk8, *flags)
    sites = records(Path("sites.json"))[0]["sites"]
    assert sum(site["allocated_objects"] for site in sites if site["class_name"] == "Till") == 6
    assert records(Path("heap.json"))[0]["objects"] == 1
    assert "\nstatic Till.Companion\n" in Path("chains.txt").read_text()
