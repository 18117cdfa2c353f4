from measure import BUILD, H2, JAVAC, RHINO, Workload, agent, compare, java


def formats(title: str, workload: Workload) -> None:
    empty = f"-agentpath:{BUILD}/bench/libemptyCallback.so"
    commands = {"no agent": java(*workload.args), "an empty callback": java(empty, *workload.args)}
    for form in "text", "json", "perfmap", "jitdump":
        ours = agent("compiledMethodLoad", f"format={form},file=out")
        commands[f"`format={form}`"] = java(ours, *workload.args)
    compare(title, commands, rounds=9)


def rhino() -> None:
    formats("Rhino", RHINO)


def h2() -> None:
    formats("H2", H2)


def javac() -> None:
    formats("javac", JAVAC)


PARTS = [rhino, h2, javac]
