from measure import CLASSES, REAL, agent, compare, java

MODES: dict[str, list[str]] = {
    "no agent": [],
    "`standby`": [agent("exceptionTracker", "standby")],
    "tracking": [agent("exceptionTracker", "file=out.txt")],
}


def workloads() -> None:
    """These throw little. The target is 1.1×."""
    for name, workload in REAL.items():
        compare(name, {mode: java(*flags, *workload.args) for mode, flags in MODES.items()})


def hot_loop() -> None:
    program = ["-cp", CLASSES, "Throwing", "200000"]
    compare("200,000 exceptions", {mode: java(*flags, *program) for mode, flags in MODES.items()})


PARTS = [workloads, hot_loop]
