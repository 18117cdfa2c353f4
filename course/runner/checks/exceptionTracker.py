from runner.lab import Lab


ONLY = "class=Throws$Oops"


def check_1(lab: Lab) -> None:
    """on_exception gets a `catch_method`, which is NULL if no frame has a handler."""
    deaths = lab.number(2, 9)
    output = lab.run(ONLY, "Throws", deaths, "caught", 1)
    output.has_just("^Nobody", ["Nobody will catch LThrows$Oops;"] * deaths)


def check_2(lab: Lab) -> None:
    """Read Throwable's field detailMessage, which may be null, with GetObjectField. A finally
    block throws the object again: count_throw knows a new throw from a rethrow."""
    messages = [*lab.words(2, 4), "null"]
    pairs = [word for message in messages for word in (message, 1)]
    output = lab.run(f"{ONLY},messages", "Throws", 0, *pairs)
    output.has_just("^Message", [f"Message: {message}" for message in messages])


def check_3(lab: Lab) -> None:
    """Call GetFrameCount in both events, and keep the first count in the thread's storage of the
    environment `jvmti`. A row's stack will not do: it is cut at depth=."""
    depths = [lab.number(2, 50), lab.number(100, 300)]
    output = lab.run(f"{ONLY},distances", "Throws", 0, "a", depths[0], "b", depths[1])
    output.has_just("^Caught", [f"Caught {n} frames up" for n in (depths[0], 1, depths[1], 1)])
