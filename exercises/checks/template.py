from exercises.lab import Lab


def check_1(lab: Lab) -> None:
    """An option with `.text` is NULL unless it is given. strncmp compares the start of a name."""
    word, count = lab.word(), lab.number(2, 30)
    names = [f"{word}{i}" for i in range(count)] + [f"not-{word}", "other"]
    lab.run(f"prefix={word}", "Jobs", 0, *names).has(f"{count} threads started")


def check_2(lab: Lab) -> None:
    """ThreadEnd needs a callback in `setup`, and to be enabled in `start`."""
    names = [f"job-{word}" for word in lab.words(2, 5)]
    output = lab.run("limit=99", "Jobs", 0, *names)
    output.has_just("^Ended job-", [f"Ended {name}" for name in names])


def check_3(lab: Lab) -> None:
    """Exception needs can_generate_exception_events. It comes for exceptions of every class, so
    compare agent_class_signature with Ljava/lang/ArithmeticException;."""
    count = lab.number(10, 500)
    lab.run("", "Jobs", count).has(f"{count} divisions by zero")
