from measure import REAL, agent, compare, java


def standby() -> None:
    for name, workload in REAL.items():
        ours = java(agent("fieldWatch", "standby"), *workload.args)
        compare(name, {"no agent": java(*workload.args), "`standby`": ours})


def watching() -> None:
    """The field is hardly written: the cost is the interpreter's, so `-Xint` stands beside."""
    rare = agent("fieldWatch", "field=java.lang.Thread.name,file=out.txt")
    for name, workload in REAL.items():
        commands = {
            "no agent": java(*workload.args),
            "`-Xint`": java("-Xint", *workload.args),
            "a field that is seldom written": java(rare, *workload.args),
        }
        compare(name, commands, rounds=1)


PARTS = [standby, watching]
