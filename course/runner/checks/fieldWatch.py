from runner.lab import Lab, expect


FIELD = "field=Writes.level,max=0"


def check_1(lab: Lab) -> None:
    """The event comes before the write, so present_value gives the old value. Compare it with
    the new one: the last write that you saw may have been to another object."""
    same, shared, resets = lab.numbers(3, 3, 30)  # with 2, that mistake gives the right count
    report = lab.run(f"{FIELD},changes,format=json", "Writes", same, shared, resets).report()
    expect("the count", [same + 3 * shared], [point["count"] for point in report["points"]])


def check_2(lab: Lab) -> None:
    """The event's `method` is the writer. Count in an agent_table under a mutex, with the name
    from agent_method_of as the key, and count the writes beyond max= too."""
    same, shared, resets = lab.numbers(3, 2, 30)
    output = lab.run(FIELD, "Writes", same, shared, resets)
    output.has(f"Writes.set wrote {2 * same + 3 * shared} times")
    output.has(f"Writes.reset wrote {resets} times")


def check_3(lab: Lab) -> None:
    """Tag each thread with a number, and each object with that of its first writer. Once an
    object is counted, give it a tag that says so. Two threads may have one name."""
    same, shared, resets = lab.numbers(3, 2, 30)
    lab.run(FIELD, "Writes", same, shared, resets).has(f"{shared} objects have several writers")
