from measure import CLASSES, REAL, agent, compare, java


def workloads() -> None:
    rare = agent("logPoint", "at=java.lang.Thread.start,file=out.txt")
    for name, workload in REAL.items():
        commands = {
            "no agent": java(*workload.args),
            "`standby`": java(agent("logPoint", "standby"), *workload.args),
            "a place that is seldom reached": java(rare, *workload.args),
        }
        compare(name, commands)


def hot_place() -> None:
    program = ["-cp", CLASSES, "Throwing", "200000"]
    commands = {"no agent": java(*program)}
    for limit in 100, 200000:
        options = f"at=Throwing.fail,max={limit},file=out.txt"
        commands[f"`max={limit}`"] = java(agent("logPoint", options), *program)
    compare("200,000 hits", commands, rounds=3)


PARTS = [workloads, hot_place]
