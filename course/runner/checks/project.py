import re

from runner.builder import PROGRAMS
from runner.lab import Lab, expect, expect_between


def marked_lines(program: str) -> dict[int, str]:
    """By line number, the first word of each comment that follows a statement."""
    lines = (PROGRAMS / f"{program}.java").read_text("utf-8").splitlines()
    marks = {at: re.search(r"; // (\w+)", line) for at, line in enumerate(lines, 1)}
    return {at: mark[1] for at, mark in marks.items() if mark}


def check_1(lab: Lab) -> None:
    """A load lasts from ClassFileLoadHook to ClassLoad. For an initialiser, set a breakpoint at the
    start of <clinit> in ClassPrepare, and call NotifyFramePop when it is hit. Both kinds of work
    nest, so keep a stack of what has begun in each thread's local storage."""
    output = lab.run("", "Starts", *lab.numbers(4, 80, 160))
    outer, inner, child = (output.numbers(f"{n} takes # to #") for n in ("Outer", "Inner", "Child"))
    (loaded,) = output.numbers("Starts$Child loaded in # ms")
    expect_between("the load of Starts$Child", child[0], child[1], loaded)
    (parent,) = output.numbers("Starts$Parent loaded in # ms")
    expect_between("the load of Starts$Parent", 0, child[1] - child[0], parent)

    form = "Starts${} initialised in # ms, of which # ms its own"
    inner_time, inner_own = output.numbers(form.format("Inner"))
    expect_between("the initialiser of Starts$Inner", inner[0], inner[1], inner_time)
    expect("the own time of Starts$Inner", inner_time, inner_own)
    outer_time, outer_own = output.numbers(form.format("Outer"))
    expect_between("the initialiser of Starts$Outer", outer[0], outer[1], outer_time)
    rest = outer_time - inner_time
    expect_between("the own time of Starts$Outer", rest - 1, rest + 1, outer_own)
    output.numbers(form.format("Aside"))
    output.has_just(r"^Starts\$(Child|Parent) initialised|^java/lang/\w+ (loaded|initialised)", [])


def check_2(lab: Lab) -> None:
    """In ClassPrepare, set a breakpoint at each entry of each method's line table, and clear a
    breakpoint at its first hit. Keep the lines by the name from GetSourceFileName, and not by
    class or method."""
    taken = lab.numbers(3, 1, 6)
    output = lab.run("", "Branches", *taken)
    never = list(map(int, re.findall(r"^Branches.java: line (\d+) never ran$", output.text, re.M)))
    expect("the lines that never ran, in rising order", sorted(set(never)), never)
    marks = marked_lines("Branches")
    expected = [line for line, mark in marks.items() if int(mark) not in (0, *taken)]
    came = [line for line in never if line in marks]
    expect(f"the marked lines of Branches.java that never ran, in {output.run}", expected, came)
    ran, every = output.numbers("Branches.java: # of # lines ran")
    expect("the lines of Branches.java that did not run", len(never), every - ran)
    expect_between("the lines of Branches.java that ran", 25, 45, ran)
    output.has_just(r"^(String|Thread)\.java: ", [])


def check_3(lab: Lab) -> None:
    """Set breakpoints at the start of `close` and of the class's constructors, where
    GetLocalInstance gives the object. Tag a new object with the number of its line, which
    GetStackTrace and GetLineNumberTable give, and take the tag off at the first close."""
    closed, made = sorted(lab.numbers(2, 100, 999))
    gates, houses = lab.numbers(2, 2, 50)
    output = lab.run("", "Doors", made, closed, gates, houses)
    line_of = {mark: line for line, mark in marked_lines("Doors").items()}
    rows = [
        (2 * (made - closed), 2 * made, f"Doors.closeSome:{line_of['some']}"),
        (gates, gates, f"Doors.main:{line_of['gates']}"),
        (houses, houses, f"Doors$House.<init>:{line_of['house']}"),
    ]
    form = "{} of {} objects made at {} were never closed"
    output.has_in_any_order(" were never closed", [form.format(*row) for row in rows])
    output.has("The last gate is collected")
