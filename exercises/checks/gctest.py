from exercises.lab import Lab, expect


def check_1(lab: Lab) -> None:
    """on_gc_finish adds a pause to the summary and then enqueues it. Leave the first step be."""
    first, pauses = sorted(lab.numbers(2, 1, 9))
    output = lab.run(f"first={first},format=json", "Collects", "-", *[1] * pauses)
    expect("the number of pauses listed", first, len(output.records("pause")))
    expect("the pauses in the summary", [pauses], [r["pauses"] for r in output.records("summary")])


def check_2(lab: Lab) -> None:
    """`work` has a JNIEnv: call Runtime.getRuntime and then maxMemory, without the monitor. Check
    for an exception after each call, and delete the local references."""
    flags = f"-Xmx{lab.number(150, 250)}m", "-Xms80m"
    output = lab.run("limit,file=out.txt", *flags, "Collects", "Heap limit", 1, 1)
    limit = output.matching("^The limit is")[0].split()[-1]
    output.has_just("^Heap limit", [f"Heap limit: {limit}"] * 2)


def check_3(lab: Lab) -> None:
    """The worker may walk the heap; a GC callback may not. IterateThroughHeap takes a class, and
    needs can_tag_objects. FindClass takes a name such as java/lang/String."""
    counts = lab.numbers(3, 1, 900)
    output = lab.run("count=Collects$Item,file=out.txt", "Collects", "Instances", *counts)
    output.has_just("^Instances", [f"Instances: {count}" for count in counts])
