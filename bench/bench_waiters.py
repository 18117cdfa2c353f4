from measure import CLASSES, REAL, agent, compare, java

TOP = agent("waiters", "top=10,file=out.txt")


def workloads() -> None:
    for name, workload in REAL.items():
        commands = {"no agent": java(*workload.args), "`top=10`": java(TOP, *workload.args)}
        compare(name, commands)


def contention() -> None:
    program = ["-cp", CLASSES, "Contention"]
    jfr = "-XX:StartFlightRecording:settings=none,filename=out.jfr" + "".join(
        f",+jdk.JavaMonitorEnter#{setting}"
        for setting in ("enabled=true", "threshold=0ms", "stackTrace=true")
    )
    commands = {
        "no agent": java(*program),
        "waiters": java(agent("waiters", "file=out.txt"), *program),
        "`top=10`": java(TOP, *program),
        "JFR, every `JavaMonitorEnter`": java(jfr, *program),
    }
    compare("Eight threads on one monitor", commands)


def virtual_threads() -> None:
    """The heap is fixed and touched, so that a difference in memory is native."""
    for count in 100_000, 1_000_000:
        program = ["-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch", "-cp", CLASSES, "Contention"]
        program.append(str(count))
        commands = {"no agent": java(*program), "`top=10`": java(TOP, *program)}
        compare(f"{count:,} short virtual threads", commands, rounds=1)


PARTS = [workloads, contention, virtual_threads]
