from statistics import median

from measure import (
    CLASSES,
    FOUR,
    H2,
    REAL,
    bare,
    HELLO,
    RHINO,
    WORKLOADS,
    Command,
    agent,
    compare,
    java,
    samples,
    shortened,
    table,
)

PROGRAMS = {"Rhino": RHINO.args, "H2": H2.args}


def tracked(options: str, *args: str, version: int = 25) -> Command:
    return java(agent("heapTracker", options), *args, version=version)


def sampled() -> None:
    jfr = "-XX:StartFlightRecording:settings=none,+jdk.ObjectAllocationSample#enabled=true"
    jfr += ",+jdk.ObjectAllocationSample#throttle=300/s,+jdk.ObjectAllocationSample#stackTrace=true"
    for name, args in PROGRAMS.items():
        commands = {
            "no agent": java(*args),
            "`sample=512k`": tracked("sample=512k", *args),
            "JFR's allocation samples": java(f"{jfr},filename=out.jfr", *args),
        }
        compare(f"{name}, sampled", commands, rounds=11)


def sampled_on_21() -> None:
    """Before JDK 25 the agent takes more events than it records, to correct the JVM's bias."""
    for name, args in PROGRAMS.items():
        commands = {
            "no agent": java(*args, version=21),
            "`sample=512k`": tracked("sample=512k", *args, version=21),
        }
        compare(f"{name}, sampled on JDK 21", commands, rounds=11)


def longer() -> None:
    """Start-up and the report's collection weigh less in a longer run."""
    script = (WORKLOADS / "words.js").read_text().replace("400000", "3200000")
    args = [*RHINO.args[:-1], "-e", script]
    commands = {"no agent": java(*args), "`sample=512k`": tracked("sample=512k", *args)}
    compare("Rhino, eight times the words", commands, rounds=11)


def exact() -> None:
    for name, workload in REAL.items():
        args = workload.args
        commands = {
            "no agent": java(*args),
            "default depth": tracked("", *args),
            "hprof `heap=sites`": java(agent("hprof", "heap=sites"), *args),
            "`probes`": tracked("probes", *args),
            "`depth=1`": tracked("depth=1", *args),
            "`walk`": tracked("walk", *args),
            "floor: the JVM's event": java(bare("Stacks"), *args),
            "floor: the event and a weak reference": java(bare("Stacks", "weak"), *args),
            "floor: a probe and a weak reference": java(bare("Probes", "weak"), *args),
        }
        compare(f"{name}, exact", commands, rounds=1)


def threads() -> None:
    for name, workload in FOUR.items():
        commands = {
            "no agent": java(*workload.args),
            "default depth": tracked("", *workload.args),
            "`probes`": tracked("probes", *workload.args),
            "`depth=1`": tracked("depth=1", *workload.args),
            "floor: the event and a weak reference": java(bare("Stacks", "weak"), *workload.args),
            "floor: a probe and a weak reference": java(bare("Probes", "weak"), *workload.args),
        }
        compare(name, commands, rounds=1)


def hprof() -> None:
    """The one exact peer with stacks. Debian's H2 does not run on JDK 8."""
    args = shortened(RHINO, 4).args
    commands = {
        "no agent": java(*args, version=8),
        "default depth": tracked("", *args, version=8),
        "hprof `heap=sites`": java(agent("hprof", "heap=sites"), *args, version=8),
        "JDK 8's HPROF, `heap=sites`": java("-agentlib:hprof=heap=sites", *args, version=8),
    }
    compare("A quarter of Rhino, JDK 8", commands, rounds=2)


def memory() -> None:
    """With a heap of fixed size, all of it resident, the difference is native memory."""
    heap = ["-Xms128m", "-Xmx128m", "-Xmn16m", "-XX:+AlwaysPreTouch", "-cp", CLASSES, "Churn"]
    rows = []
    for kept, dropped in (0, 1_000_000), (0, 10_000_000), (2_000_000, 1_000_000):
        args = [*heap, str(kept), str(dropped)]
        commands = {"plain": java(*args), "1": tracked("depth=1", *args), "6": tracked("", *args)}
        plain, *others = (
            median(one.megabytes for one in runs) for runs in samples(commands, rounds=1).values()
        )
        extra = [f"{megabytes - plain:+.0f} MB" for megabytes in others]
        rows.append([f"{kept:,} kept, {dropped:,} dropped", f"{plain:.0f} MB", *extra])
    table("Peak memory", ["No agent", "`depth=1`", "Default depth"], rows)


def startup() -> None:
    commands = {
        "no agent": java(*HELLO),
        "`sample=512k`": tracked("sample=512k", *HELLO),
        "default depth": tracked("", *HELLO),
        "`depth=1`": tracked("depth=1", *HELLO),
    }
    compare("Hello world, with the report", commands, rounds=7)


PARTS = [sampled, sampled_on_21, longer, exact, threads, hprof, memory, startup]
