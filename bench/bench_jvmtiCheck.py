"""Each agent with jvmtiCheck in front of it, over the same agent alone."""

from statistics import median

from measure import BUILD, CLASSES, HELLO, JAVAC, RHINO, Command
from measure import agent, java, samples, shortened, table

QUARTER, SIXTEENTH = shortened(RHINO, 4).args, shortened(RHINO, 16).args
TRACER = f"-agentpath:{BUILD}/elephantTracks/libElephantTracks.so=outputFile=t:showFields=T"


def program(*args: str) -> Command:
    return ["-cp", CLASSES, *args]


def ours(name: str, options: str = "") -> str:
    return agent(name, f"file=out,{options}")


# For each agent, the load that makes it call the JVM most.
CASES = {
    "template, on an empty program": [ours("template"), *HELLO],
    "template, 100,000 virtual threads": [ours("template"), *program("Contention", "100000")],
    "versionCheck": [ours("versionCheck"), *HELLO],
    "heapViewer, ten million objects": [ours("heapViewer"), *program("BigHeap", "2500000")],
    "whyAlive, a million objects": [ours("whyAlive"), *program("BigHeap", "250000")],
    "gctest, Rhino in a small heap": [ours("gctest"), "-Xmn2m", *QUARTER],
    "waiters, pure contention": [ours("waiters", "quiet"), *program("Contention")],
    "waiters, 100,000 virtual threads": [ours("waiters"), *program("Contention", "100000")],
    "threadViewer, every 10 ms": [ours("threadViewer", "period=10ms"), *JAVAC.args],
    "cpuSampler, every millisecond": [ours("cpuSampler", "interval=1ms"), *JAVAC.args],
    "exceptionTracker, only throws": [ours("exceptionTracker"), *program("Throwing", "200000")],
    "fieldWatch, a hot field": [ours("fieldWatch", "field=java.util.HashMap.size"), *JAVAC.args],
    "logPoint, every hit written": [ours("logPoint", "at=Throwing.fail,max=100000")]
    + program("Throwing", "100000"),
    "minst, javac": [agent("minst", f"hook=EmptyHook,classpath={CLASSES}"), *JAVAC.args],
    "mtrace, javac": [ours("mtrace"), *JAVAC.args],
    "hotSwap, watching": [ours("hotSwap", "dir=.,watch"), *JAVAC.args],
    "parkers, contended": [ours("parkers"), *program("Locking", "8")],
    "heapTracker, exact": [ours("heapTracker"), *SIXTEENTH],
    "compiledMethodLoad, javac": [ours("compiledMethodLoad"), *JAVAC.args],
    "hprof, `cpu=times`": [ours("hprof", "cpu=times"), *SIXTEENTH],
    "hprof, `heap=all`": [ours("hprof", "heap=all"), *SIXTEENTH],
    "elephantTracks": [TRACER, *shortened(RHINO, 200).args],
}


def agents() -> None:
    rows = []
    for name, args in CASES.items():
        commands = {"alone": java(*args), "checked": java(agent("jvmtiCheck", "fail"), *args)}
        alone, checked = samples(commands, 5).values()
        ratios = sorted(b.seconds / a.seconds for a, b in zip(alone, checked))
        more = median(b.megabytes - a.megabytes for a, b in zip(alone, checked))
        seconds = median(run.seconds for run in alone)
        spread = f"{ratios[0]:.2f} to {ratios[-1]:.2f}"
        rows.append([name, f"{seconds:.2f} s", f"{median(ratios):.2f}×", spread, f"{more:+.0f} MB"])
    table("Agent and load", ["Alone", "With jvmtiCheck", "All rounds", "Peak memory"], rows)


PARTS = [agents]
