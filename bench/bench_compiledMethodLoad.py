from measure import H2, JAVAC, RHINO, Workload, agent, compare, java


def formats(title: str, workload: Workload) -> None:
    commands = {"no agent": java(*workload.args)}
    for form in "text", "json", "perfmap", "jitdump":
        ours = agent("compiledMethodLoad", f"format={form},file=out")
        commands[f"`format={form}`"] = java(ours, *workload.args)
    compare(title, commands, rounds=5)


def rhino() -> None:
    formats("Rhino", RHINO)


def h2() -> None:
    formats("H2", H2)


def javac() -> None:
    formats("javac", JAVAC)


PARTS = [rhino, h2, javac]
