from runner.lab import Lab, Output, expect

SUM = "# direct buffers hold # bytes, and their owners take # of the heap"


def run(lab: Lab) -> tuple[Output, list[int], list[int]]:
    """Returns the buffers' capacities and positions too. The largest is not first, and not last."""
    capacities = sorted(lab.numbers(lab.number(5, 12), 20_000, 900_000))
    capacities.insert(2, capacities.pop())
    positions = lab.numbers(len(capacities), 100, 10_000)
    pairs = [number for pair in zip(capacities, positions) for number in pair]
    return lab.run("", "Buffers", *pairs), capacities, positions


def check_lesson(lab: Lab) -> None:
    output, capacities, _ = run(lab)
    count, held, in_heap = output.numbers(SUM)
    expect("the buffers and their bytes", (len(capacities), sum(capacities)), (count, held))
    expect("the owners' bytes in the heap", 32 * count, in_heap)


def check_1(lab: Lab) -> None:
    """Give struct sum a member for the greatest value, and update it in on_field. The address and
    the size are fields too, so look at the index first."""
    output, capacities, _ = run(lab)
    output.has_just("^The largest", [f"The largest holds {max(capacities)} bytes"])


def check_2(lab: Lab) -> None:
    """Call index_of with java/nio/Buffer, which declares the field, but walk the objects of
    java/nio/DirectByteBuffer. Only Object is above Buffer, and neither Object nor the interfaces of
    DirectByteBuffer have fields, so the index needs no correction."""
    output, _, positions = run(lab)
    output.has_just("^The positions", [f"The positions add up to {sum(positions)}"])


def check_3(lab: Lab) -> None:
    """Let on_object give each buffer a row of a growing array, and the row's number as its tag.
    on_field finds the row by the tag. Walk the Deallocators in the same way, to learn which rows
    are whole buffers. Sort the other rows by address, and keep the greatest end so far."""
    output, capacities, positions = run(lab)
    covered = sum(capacities) - sum(positions)
    output.has_just("^Slices cover", [f"Slices cover {covered} bytes"])
