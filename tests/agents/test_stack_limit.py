"""The tables of stacks: delta empties them, and what the filters leave out is never stored."""

import pytest
from harness import agent, records

BEYOND = "[stacks beyond the table's limit]"
# The option that limits the rows, the list of rows, and the field that counts.
AGENTS = {"exceptionTracker": ("max", "exceptions", "count"), "parkers": ("top", "top", "parks")}


def start(launch, jdk, options):
    flags = [
        agent(name, f"{limit}=1000,depth=20,{options},file={name}.json")
        for name, (limit, _, _) in AGENTS.items()
    ]
    return launch(jdk, "-Xmx64m", *flags, "ManyStacks")


def largest_rows(jvm, name):
    """Of each report: the class, the count and the remark, and the methods of the stack."""
    _, rows, count = AGENTS[name]
    reports = records(jvm.directory / f"{name}.json")
    tops = [max(report[rows], key=lambda row: row[count]) for report in reports]
    return [
        (row["class"], row[count], row["remark"], [frame["method"] for frame in row["stack"]])
        for row in tops
    ]


def test_delta_makes_room_for_the_next_interval(newest_jdk, launch):
    jvm = start(launch, newest_jdk, "delta,under=ManyStacks.descend;ManyStacks.incident")
    jvm.tell("flood")
    for name in AGENTS:
        jvm.attach(name, "report")
    jvm.tell("incident")
    jvm.finish()
    for name in AGENTS:
        flood, incident = largest_rows(jvm, name)
        assert flood == ("ManyStacks$Routine", 1000, BEYOND, [])
        assert incident[:3] == ("ManyStacks$Incident", 20, None) and "incident" in incident[3]


def test_stacks_that_are_left_out_take_no_room(newest_jdk, launch):
    jvm = start(launch, newest_jdk, "under=ManyStacks.incident")
    jvm.tell("flood")
    jvm.tell("incident")
    jvm.finish()
    assert jvm.stderr == ""
    for name in AGENTS:
        (incident,) = largest_rows(jvm, name)
        assert incident[:3] == ("ManyStacks$Incident", 20, None) and "incident" in incident[3]


def sampled_sites(launch, jdk, options, commands):
    """The sites of each report of heapTracker, whose table has room for a few hundred stacks."""
    flag = agent("heapTracker", f"{options},stackMemory=200k,maxDump=1000,file=heap.json")
    jvm = launch(jdk, "-Xmx64m", "-XX:-DoEscapeAnalysis", flag, "ManyStacks")
    for command in commands:
        jvm.attach("heapTracker", command) if command == "report" else jvm.tell(command)
    jvm.finish()
    return [report["sites"] for report in records(jvm.directory / "heap.json")]


def incidents(sites):
    return [
        (site["flavor"], [frame["method"] for frame in site["stack"]])
        for site in sites
        if site["class"] == "LManyStacks$Incident;"
    ]


@pytest.mark.parametrize("live", ["y", "n"])
def test_delta_makes_room_for_new_allocation_sites(newest_jdk, launch, live):
    flood, incident = sampled_sites(
        launch, newest_jdk, f"sample=64k,delta,live={live}", ["flood", "report", "storm"]
    )
    assert "overflow" in {site["flavor"] for site in flood}
    assert incidents(incident) == [("", ["incident", "main"])]


def test_allocation_sites_that_are_left_out_take_no_room(newest_jdk, launch):
    options = "sample=64k,under=ManyStacks.incident"
    (sites,) = sampled_sites(launch, newest_jdk, options, ["flood", "storm"])
    assert incidents(sites) == [("", ["incident", "main"])]


def test_a_full_table_keeps_the_frame_that_under_names(newest_jdk, launch):
    options = "sample=64k,under=ManyStacks.main"
    (sites,) = sampled_sites(launch, newest_jdk, options, ["flood", "storm"])
    assert incidents(sites) == [("overflow", ["incident", "main"])]
