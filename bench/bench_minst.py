from measure import CLASSES, REAL, agent, compare, java


def slowdown() -> None:
    for name, workload in REAL.items():
        hooked = agent("minst", f"hook=EmptyHook,classpath={CLASSES},include={workload.package}")
        commands = {
            "no agent": java(*workload.args),
            "minst, empty hook": java(hooked, *workload.args),
        }
        compare(name, commands, rounds=5)


PARTS = [slowdown]
