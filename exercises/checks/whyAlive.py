from exercises.lab import Lab, expect


ITEMS = "class=Holds$Item"


def check_1(lab: Lab) -> None:
    """In on_reference, `info->array.index` is valid if the kind is ARRAY_ELEMENT. The object is
    one of those asked about if its type `is_target`."""
    index = lab.number(100, 9999)
    lab.run(ITEMS, "Holds", index, 3, 1, 0).has(f"The highest index is {index}")


def check_2(lab: Lab) -> None:
    """For a STACK_LOCAL, `info` has the thread's id; its tag is something else. The callback
    must not write, so gather the lines in an agent_text."""
    output = lab.run(ITEMS, "Holds", 1, 1, 1, lab.number(2, 6))
    lines = [
        f"A local of thread {line.split()[1]} holds one" for line in output.matching("^Holder")
    ]
    expect("the lines, in any order", sorted(lines), sorted(output.matching("^A local")))


def check_3(lab: Lab) -> None:
    """Walk twice, in a new environment. First tag all that can be reached without passing
    through a target: return 0 at one. Then add up the targets, and what they lead to that has
    no tag yet."""
    items, length = lab.number(10, 99), lab.number(10, 999)
    output = lab.run(ITEMS, "Holds", 100, items, length, 0)
    output.has(f"They retain {items * (24 + 16 + 8 * length)} bytes")
