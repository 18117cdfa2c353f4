from runner.lab import Lab, Output, expect


def numbers_of_pauses(output: Output) -> list[int]:
    return [int(line.split()[1]) for line in output.matching(r"^Pause \d+ took [\d.]+ ms$")]


def check_lesson(lab: Lab) -> None:
    pauses = lab.number(3, 9)
    output = lab.run("", "Collects", "-", *["0,0"] * pauses)
    expect("the pauses printed with no options", [*range(1, pauses + 1)], numbers_of_pauses(output))
    output.has(f"{pauses} pauses, of which the worker missed 0")
    output.has_just("^Heap limit|^Census done|^Growing", [])


def check_1(lab: Lab) -> None:
    """The worker must still take every pause from the queue, or VMDeath would wait for it for
    ever. Put only the printf under a condition, and remember that 0 means no limit."""
    first, pauses = sorted(lab.numbers(2, 1, 9))
    output = lab.run(f"first={first}", "Collects", "-", *["0,0"] * pauses)
    expect("the pauses printed", [*range(1, first + 1)], numbers_of_pauses(output))
    output.has(f"{pauses} pauses, of which the worker missed 0")


def check_2(lab: Lab) -> None:
    """`work` has a JNIEnv. Runtime.getRuntime is static, with the descriptor
    ()Ljava/lang/Runtime;, and maxMemory has ()J. Check for an exception after each call."""
    flags = f"-Xmx{lab.number(150, 250)}m", "-Xms80m"
    output = lab.run("limit", *flags, "Collects", "Heap limit", "0,0", "0,0")
    (limit,) = output.numbers("The limit is #")
    output.has_just("^Heap limit", [f"Heap limit: {limit}"] * 2)


def check_3(lab: Lab) -> None:
    """Give a class a tag and a row when GetTag finds none, and keep them from one census to the
    next. A row holds the new count, the last count and the number of rises, but no jclass. Put
    PushLocalFrame and PopLocalFrame around each census."""
    a, b, c, d, e = sorted(lab.numbers(5, 1, 900))
    items, extras = [a, b, c, c, d, e], [0, 0, a, b, a, c]
    rounds = [f"{item},{extra}" for item, extra in zip(items, extras)]
    output = lab.run("rises=2", "Collects", "Census done", *rounds)
    item, extra = (
        "Growing: LCollects$Item; has {} objects",
        "Growing: LCollects$Extra; has {} objects",
    )
    done = "Census done"
    lines = [done, item.format(b), done, item.format(c), done, extra.format(b), done, done]
    output.has_just(r"^Census done|LCollects\$", [*lines, item.format(e), done])
    output.has("The plugin is unloaded")
    output = lab.run("rises=3", "Collects", "Census done", *rounds[:3])
    output.has_just(r"^Census done|LCollects\$", [done, done, item.format(c), done])
