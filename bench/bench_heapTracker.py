from statistics import median

from bench_triage import HEADS, rates_without_and_with, slowdowns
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
    Workload,
    agent,
    compare,
    java,
    samples,
    shortened,
    table,
)

PROGRAMS = {"Rhino": RHINO.args, "H2": H2.args}
TAGS = Workload([*RHINO.args[:-1], f"{WORKLOADS}/tags.js"], RHINO.package)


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


def allocation_alone() -> None:
    for name, workload in {**REAL, "Rhino, tags": TAGS}.items():
        args = workload.args
        commands = {
            "no agent": java(*args),
            "`live=n`": tracked("live=n", *args),
            "floor: the calling context alone": java(bare("Context", "live=n"), *args),
            "floor: empty probes": java(bare("Empty", "live=n"), *args),
            "`live=n,depth=1`": tracked("live=n,depth=1", *args),
            "floor: empty probes, `depth=1`": java(bare("Empty", "live=n,depth=1"), *args),
        }
        compare(f"{name}, allocation alone", commands, rounds=3)


def lambdas() -> None:
    """JDK 25 sends VMObjectAlloc for each lambda, where JDK 21 compiles the allocation."""
    args = ["-cp", CLASSES, "Streams"]
    for version in 21, 25:
        commands = {
            "no agent": java(*args, version=version),
            "`live=n`": tracked("live=n", *args, version=version),
            "`live=n,depth=1`": tracked("live=n,depth=1", *args, version=version),
            "floor: empty probes": java(bare("Empty", "live=n"), *args, version=version),
        }
        compare(f"Streams, JDK {version}", commands, rounds=2)


def exact() -> None:
    for name, workload in REAL.items():
        args, weak = workload.args, bare("Stacks", "weak")
        commands = {
            "no agent": java(*args),
            "default depth": tracked("", *args),
            "hprof `heap=sites`": java(agent("hprof", "heap=sites"), *args),
            "floor: the event and a weak reference": java(weak, *args),
            "floor: those and the calling context": java(weak, bare("Context", "live=n"), *args),
            "`probes`": tracked("probes", *args),
            "`depth=1`": tracked("depth=1", *args),
            "floor: a probe and a weak reference": java(bare("Probes", "weak"), *args),
        }
        compare(f"{name}, exact", commands, rounds=3)


def walk() -> None:
    for name, workload in REAL.items():
        commands = {
            "no agent": java(*workload.args),
            "`walk`": tracked("walk", *workload.args),
            "floor: the JVM's event": java(bare("Stacks"), *workload.args),
        }
        compare(f"{name}, a walk for each object", commands, rounds=1)


def threads() -> None:
    for name, workload in FOUR.items():
        commands = {
            "no agent": java(*workload.args),
            "`live=n`": tracked("live=n", *workload.args),
            "`live=n,depth=1`": tracked("live=n,depth=1", *workload.args),
            "default depth": tracked("", *workload.args),
            "`probes`": tracked("probes", *workload.args),
            "`depth=1`": tracked("depth=1", *workload.args),
            "floor: the event and a weak reference": java(bare("Stacks", "weak"), *workload.args),
            "floor: a probe and a weak reference": java(bare("Probes", "weak"), *workload.args),
        }
        compare(name, commands, rounds=1)


def service() -> None:
    """By attach to a warm Jetty, whose clients ask as fast as they can."""
    rows = []
    for options in "exact,live=n", "exact,live=n,depth=1":
        plain, watched = rates_without_and_with("jetty", "heapTracker", options, "-Xmx1g")
        rate = median(rates.requests for rates in plain)
        rows.append([f"`{options}`", f"{rate:,.0f}", *slowdowns(plain, watched)])
    table("Jetty", HEADS, rows)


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
        "`live=n`": tracked("live=n", *HELLO),
        "default depth": tracked("", *HELLO),
        "`depth=1`": tracked("depth=1", *HELLO),
    }
    compare("Hello world, with the report", commands, rounds=7)


PARTS = [sampled, sampled_on_21, longer, allocation_alone, lambdas, exact, walk]
PARTS += [threads, service, hprof, memory, startup]
