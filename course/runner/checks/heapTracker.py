from runner.builder import PROGRAMS
from runner.lab import Lab, Output, expect, expect_between

COLUMNS = "objects allocated", "objects alive", "bytes alive"


def numbers_of(output: Output, program: str, site: str) -> list[int]:
    """The three numbers of the line that has the comment `site: NAME` in the program's source."""
    source = (PROGRAMS / f"{program}.java").read_text("utf-8").splitlines()
    (line,) = (n for n, text in enumerate(source, 1) if text.endswith(f"// site: {site}"))
    return output.numbers(f"{program}.allocate line {line}: # allocated, # alive with # bytes")


def expect_sites(output: Output, count: int, size: int) -> None:
    sites = {"kept": [count, count * size], "dropped": [0, 0]}
    for site, alive in sites.items():
        came = numbers_of(output, "Allocates", site)
        expect(f"the numbers of the {site} arrays", [count, *alive], came)
    items = numbers_of(output, "Allocates", "item")
    expect("the items allocated and alive", [count, count], items[:2])


def check_lesson(lab: Lab) -> None:
    (one, other), size = lab.numbers(2, 10, 999), 8 * lab.number(3, 999)
    output = lab.run("", "-Xverify:all", "Allocates", "a", one, size, "b", other, size)
    expect_sites(output, one + other, size)
    output.has_just("^Large", [])


def check_1(lab: Lab) -> None:
    """Java_Hook_allocated has the object. One of just that size counts too, and without the option
    nothing is large."""
    small, middle, large = sorted(8 * n for n in lab.numbers(3, 50_000, 90_000))
    threads = "a", 1, large, "b", 1, small, "c", 1, middle
    output = lab.run(f"large={middle}", "Allocates", *threads)
    output.has_just("^Large", [f"Large: {size} bytes" for size in (large, large, middle, middle)])
    expect("the items allocated and alive", [3, 3], numbers_of(output, "Allocates", "item")[:2])


def check_2(lab: Lab) -> None:
    """A probe runs on the thread that allocated, which is NULL to GetThreadInfo. Compare all of the
    name, Deallocate it, and do not leave without agent_leave."""
    name, (own, other) = lab.word(), lab.numbers(2, 10, 99)
    threads = (f"{name}2", other), (name, own), (name[:-1], other), (name, 1)
    words = [word for thread in threads for word in (*thread, 1024)]
    expect_sites(lab.run(f"thread={name}", "Allocates", *words), own + 1, 1024)


def check_3(lab: Lab) -> None:
    """Ask GetClassLoader about the class of each frame from GetStackTrace. A frame's line is that
    of the last entry of GetLineNumberTable to start at or before its location. Find the site by its
    name in a hash table, under a raw monitor. The walk has each object's size, and so its weight.
    """
    lab.needs_jdk_11()
    counts = [4 * lab.number(*ends) for ends in [(200_000, 300_000), (15_000, 25_000), (5, 20)]]
    # With these flags every allocation passes the JVM's sampler, which then has no bias.
    output = lab.run("sample=4k", "-Xint", "-XX:-UseTLAB", "Churns", *counts)
    # Each estimate rests on 1,500 samples or more, so a fifth is over seven standard deviations.
    for site, count, size in zip(["small", "copies", "large"], counts, [32, 416, 400_016]):
        truths = count, count // 4, count // 4 * size
        for column, truth, came in zip(COLUMNS, truths, numbers_of(output, "Churns", site)):
            least, most = truth * 4 // 5, truth * 6 // 5
            expect_between(f"the {column}, for the arrays of {size} bytes", least, most, came)
