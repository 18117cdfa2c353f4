"""The table of 50,000 stacks: delta empties it, and what the filters leave out is never stored."""

from harness import agent, records

BEYOND = "[stacks beyond the table's limit]"
# The option that limits the rows, the list of rows, and the field that counts.
AGENTS = {"exceptionTracker": ("max", "exceptions", "count"), "parkers": ("top", "top", "parks")}


def start(launch, jdk, options):
    flags = [
        agent(name, f"{limit}=1,depth=20,{options},file={name}.json")
        for name, (limit, _, _) in AGENTS.items()
    ]
    return launch(jdk, "-Xmx64m", *flags, "ManyStacks")


def largest_rows(jvm, name):
    """Of each report: the class, the count and the remark, and the methods of the stack."""
    _, rows, count = AGENTS[name]
    tops = [report[rows][0] for report in records(jvm.directory / f"{name}.json")]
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
