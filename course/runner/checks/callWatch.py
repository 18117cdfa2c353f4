from runner.lab import Lab, Output

ORDER = "Orders$Order with quantity ="


def run(lab: Lab, options: str, number: int) -> tuple[Output, int, int, str]:
    """Also returns the program's other arguments: a quantity, a long and a word."""
    quantity, big, word = lab.number(2, 99), lab.number(2**40, 2**50), lab.word()
    output = lab.run(options, "-Xverify:all", "Orders", quantity, number, big, word)
    return output, quantity, big, word


def expect_lines(output: Output, lines: list[str]) -> None:
    output.has_just("^main: ", [f"main: {line}" for line in lines])


def check_lesson(lab: Lab) -> None:
    cents = lab.number(100, 999)
    output, quantity, _, word = run(lab, "", cents)
    lines = [f"customer = {word}", f"order = {ORDER} {quantity}", f"cents = {cents}"]
    lines += [f"result = {quantity * cents}"]
    lines += ["this = Orders", "numbers = [I", "nothing = null", "isNew = 1"]
    lines += [f"result = {ORDER} {cents}"]
    output.has_just("^main: (?!skipped)", [f"main: {line}" for line in lines])


def check_1(lab: Lab) -> None:
    """A long has the kind and the signature 'J'. Let it pass the tests in probe_entry and in
    probe_return, and have call_show choose a third overload of Hook.show, whose descriptor is
    (JLjava/lang/String;)V."""
    after = lab.number(100, 999)
    output, before, grams, _ = run(lab, "method=weigh", after)
    lines = [f"before = {before}", f"grams = {grams}", f"after = {after}"]
    expect_lines(output, [*lines, f"result = {before + grams + after}"])


def check_2(lab: Lab) -> None:
    """In an on_throw probe, classfile_push_object gives the exception. Pass it to a native method
    that returns its message. Ask GetFieldID for detailMessage in the class java/lang/Throwable, and
    not in the exception's own class, which may have another field of that name."""
    output, _, _, word = run(lab, "method=refuse,thrown", 1)
    lines = []
    for message, suffix in (word, f": {word}"), ("null", ""):
        lines += [line for n in (2, 1, 0) for line in (f"message = {message}", f"depth = {n}")]
        lines += [f"thrown = Orders$Refused{suffix}"] * 2 + ["result = 2"]
    expect_lines(output, lines)


def check_3(lab: Lab) -> None:
    """At the entry, describe the arguments into a StringBuilder, and keep that in a local variable
    of the probes: see classfile_declare_objects. Each call then has its own, whatever the threads
    and the exceptions do. The return probe passes the result, the StringBuilder and N."""
    cents = lab.number(100, 999)
    output, quantity, _, word = run(lab, f"method=split,least={cents + 2}", cents)
    lines = [
        f"main: split(order = {ORDER} {quantity + 3 - n}, depth = {n}, cents = {cents})"
        f" = {cents + n}"
        for n in (2, 3)
    ]
    for turn, result in enumerate([cents + 5, cents + 6]):
        lines += [f"{word}{turn}: split(turn = {turn}, cents = {result}) = {result}"]
    output.has_just(f"^(main|{word}.): ", lines)
