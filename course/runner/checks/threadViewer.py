from runner.lab import Lab, expect


def check_1(lab: Lab) -> None:
    """A state is a set of bits, and JVMTI_THREAD_STATE_INTERRUPTED comes with others."""
    marked = [f"{word}!" for word in lab.words(1, 3)]
    threads = [word for name in [*marked, "calm"] for word in (name, 4, "outer")]
    came = lab.run("", "Stuck", *threads).matching("^Interrupted")
    expect("the lines, in any order", sorted(f"Interrupted: {n}" for n in marked), sorted(came))


def check_2(lab: Lab) -> None:
    """The snapshot's stacks are cut at depth=. GetFrameCount is not."""
    name, frames = lab.word(), lab.number(100, 900)
    output = lab.run("", "Stuck", "short", 5, "outer", name, frames, "outer")
    output.has(f"The deepest is {name}, with {frames} frames")


def check_3(lab: Lab) -> None:
    """GetOwnedMonitorStackDepthInfo has a capability of its own. It gives a depth, which
    GetFrameLocation turns into a method; -1 means that JNI took the monitor."""
    takers = {lab.word(): taker for taker in ("outer", "inner")}
    threads = [word for name in takers for word in (name, lab.number(5, 200), takers[name])]
    lines = [f"{name} took LStuck$Key; in {taker}" for name, taker in takers.items()]
    came = lab.run("takers", "Stuck", *threads).matching(r" took LStuck\$Key;")
    expect("the lines, in any order", sorted(lines), sorted(came))
