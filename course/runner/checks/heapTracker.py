from runner.lab import Lab, expect


# With these, each of the program's arrays is a sample: they are far larger than the interval.
EVERY, FLAG = "sample=8", "-XX:-UseTLAB"


def check_1(lab: Lab) -> None:
    """on_sampled_object_alloc has the size. An object of just that size counts too."""
    small, middle, large = sorted(8 * n for n in lab.numbers(3, 50_000, 90_000))
    threads = "a", 1, large, "b", 1, small, "c", 1, middle
    output = lab.run(f"{EVERY},large={middle}", FLAG, "Allocates", *threads)
    output.has_just("^Large", [f"Large: {size} bytes" for size in (large, large, middle, middle)])


def check_2(lab: Lab) -> None:
    """The callback runs on the thread that allocated. Compare all of agent_thread_name, and do
    not leave without agent_leave."""
    name, (own, other) = lab.word(), lab.numbers(2, 10, 99)
    threads = name, own, 1024, f"{name}2", other, 1024
    options = f"{EVERY},thread={name},format=json,maxDump=999"
    sites = lab.run(options, FLAG, "Allocates", *threads).report()["sites"]
    came = sum(site["allocated_objects"] for site in sites if site["class"] == "[D")
    expect("the arrays of double that were allocated", 2 * own, came)


def check_3(lab: Lab) -> None:
    """Count GarbageCollectionFinish events, and tag a sample with that count. A tag of 0 means
    none, so add 1. JVMTI_HEAP_FILTER_UNTAGGED keeps the walk to your samples."""
    counts = lab.numbers(3, 2, 20)
    threads = [word for count in counts for word in ("a", count, 100_000)]
    output = lab.run(f"{EVERY},ages=100000", FLAG, "Allocates", *threads)
    # The report's own collection is the fourth.
    output.has_just("^Age ", [f"Age {at + 2}: {n} objects" for at, n in enumerate(counts[::-1])])
