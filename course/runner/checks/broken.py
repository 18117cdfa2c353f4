from runner.lab import Lab, expect_between


def check_1(lab: Lab) -> None:
    """A local reference keeps its object alive until the callback returns, and a loop makes a new
    one in each round. See docs/debugging.md#a-leaked-local-reference."""
    pages = lab.number(50, 99)
    output = lab.run("", "-Xmx16m", "-Xmn4m", "Faults", "pages", pages)
    output.has(f"The pages have {pages << 20} bytes")


def check_2(lab: Lab) -> None:
    """Each string that a JVMTI function returns is an allocation of its own. Pass NULL for one
    that you do not want. See docs/debugging.md#a-missing-deallocate."""
    count = lab.number(10_000, 20_000)
    lab.run("", "Faults", "throwers", count).has(f"{count} failures")


def check_3(lab: Lab) -> None:
    """A GC callback runs on the JVM's own thread, which has no JNIEnv. Count there, and tell Java
    later. See docs/debugging.md#jni-in-a-gc-callback."""
    count = lab.number(2, 12)
    lab.run("", "Faults", "pauses", count).has(f"{count} pauses")


def check_4(lab: Lab) -> None:
    """Other threads run on during VMDeath, and disabling an event does not wait for those in its
    callback. See docs/debugging.md#a-callback-after-vmdeath."""
    length = lab.number(10_000, 99_999)
    output = lab.run("", "Faults", "messages", length)
    (came,) = output.numbers("The messages have # characters")
    expect_between("the characters", length, length + 999, came)  # JDK 8 throws some itself
    output.has("Goodbye")


def check_5(lab: Lab) -> None:
    """A jmethodID ends with its class, and an agent should not keep a class loaded. Copy the name
    while the method is running. See docs/debugging.md#a-stale-jmethodid."""
    name = lab.word()
    output = lab.run("", "Faults", "plugins", name)
    output.has(f"The last to throw was {name}")
    output.has("The plugin is unloaded")
