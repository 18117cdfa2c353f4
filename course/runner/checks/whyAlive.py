from runner.lab import Lab

ITEMS = "class=LHolds$Item;"
FIRST, LAST = "An object of LHolds$Item; is", "  held by a static field of LHolds;"
ARRAY, BOX = "  held by an object of [Ljava/lang/Object;", "  held by an object of LHolds$Box;"
CHAIN = "^An object of |^  held by "


def check_lesson(lab: Lab) -> None:
    boxes = lab.number(2, 9)
    output = lab.run(ITEMS, "Holds", "chain", *["box"] * boxes, 3)
    output.has_just(CHAIN, [FIRST, *[BOX] * boxes, ARRAY, LAST])
    lab.run("", "Holds", "chain").numbers("None of the # objects seen is of LSample$Session;")
    output.has_just("^They retain", [])


def check_1(lab: Lab) -> None:
    """Add a field to struct link, and set it in on_reference. `info` is NULL for some kinds of
    reference, so test the kind before you read it. Print the index at the end of print_link."""
    outer = lab.number(100, 999)
    output = lab.run(ITEMS, "Holds", "chain", 0, "box", outer)
    lines = [FIRST, ARRAY, "    at index 0", BOX, ARRAY, f"    at index {outer}", LAST]
    output.has_just(f"{CHAIN}|at index", lines)


def check_2(lab: Lab) -> None:
    """Walk twice, in a new environment, which has tags of its own. First tag all that can be
    reached without entering an object of the class: return 0 at such an object. Then walk
    everything, and add up the objects that have no tag yet."""
    items, length = lab.number(10, 99), lab.number(10, 999)
    output = lab.run(f"{ITEMS},retained", "Holds", "many", items, length)
    size = items * (24 + 16 + 8 * length) + 3 * 16
    output.has_just("^They retain", [f"They retain {size} bytes"])


def check_3(lab: Lab) -> None:
    """Store every reference as an edge between two numbers, and then search breadth first from all
    the static fields and roots at once. Before the walk, tag each class that IsAssignableFrom says
    is a WeakReference. Fill `links` from your search, and print_chain does the rest."""
    for boxes in lab.numbers(2, 2, 9):
        output = lab.run(f"{ITEMS},shortest", "Holds", "ways", boxes, 50_000)
        output.has_just(CHAIN, [FIRST, *[BOX] * boxes, LAST])
