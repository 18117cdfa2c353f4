from runner.lab import Lab, expect

OOPS = "LThrows$Oops;"


def check_lesson(lab: Lab) -> None:
    count = lab.number(2, 9)
    output = lab.run("", "Throws", "twice", "text", count)
    events = ["fail throws", "guarded catches", "guarded throws", "twice catches"]
    output.has_just(r"(throws|catches) LThrows", [f"{event} {OOPS}" for event in events] * count)
    lines = [len(output.matching(rf"^\S+ {verb} L")) for verb in ("throws", "catches")]
    expect("the totals", lines, output.numbers("# throws and # catches"))
    output.has_just(r"^Message of |^\d+ times ", [])


def check_1(lab: Lab) -> None:
    """In on_exception, call print_event a second time if `catch_method` is NULL. The verb is the
    whole text between the method's name and the signature."""
    deaths = lab.number(2, 9)
    output = lab.run("", "Throws", "fatal", "text", deaths, "twice", "text", 3)
    output.has_just("no handler for LThrows", [f"guarded finds no handler for {OOPS}"] * deaths)
    output.has_just("^guarded throws LThrows", [f"guarded throws {OOPS}"] * (deaths + 3))


def check_2(lab: Lab) -> None:
    """Get the jfieldID once, in on_vm_init, from java/lang/Throwable: a subclass may have a field
    of the same name. The value may be NULL. GetStringUTFChars needs ReleaseStringUTFChars."""
    messages = [*lab.words(2, 4), "null"]
    ways = [word for text in messages[1:] for word in ("plain", text, 2)]
    # The fatal exception is thrown twice, and caught once.
    output = lab.run("messages", "Throws", "fatal", messages[0], 1, *ways)
    lines = [f"Message of {OOPS}: {text}" for text in messages]
    output.has_in_any_order("^Message of LThrows", lines * 2)


def check_3(lab: Lab) -> None:
    """Keep a row for each class, thrower and catcher, and tag each exception with the row that
    counts it now. A throw of an untagged exception counts in a row with the catcher `nobody`. Each
    later event moves that count to another row. One lock guards the rows and the tags."""
    fatal, wraps = lab.numbers(2, 2, 30)
    plain, twice, delays = lab.numbers(3, 200, 400)
    ways = [("fatal", fatal), ("wrap", wraps), ("plain", plain), ("delay", delays)]
    ways += [("twice", twice)] * 3
    output = lab.run("summary", "Throws", *(w for way, n in ways for w in (way, "text", n)))
    lines = [
        f"{fatal} times {OOPS} from fail to nobody",
        f"{wraps} times {OOPS} from fail to wrap",
        f"{wraps} times LThrows$Wrapper; from wrap to cause",
        f"{plain + delays} times {OOPS} from fail to plain",
        f"{delays} times {OOPS} from fail to cause",
        f"{3 * twice} times {OOPS} from fail to twice",
    ]
    output.has_in_any_order(r"^-?\d+ times LThrows", lines)
    counts = [int(line.split()[0]) for line in output.matching(r"^\d+ times ")]
    expect("the counts of the summary", sorted(counts, reverse=True), counts)
