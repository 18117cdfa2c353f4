from collections import Counter

from runner.lab import Lab, expect


def check_lesson(lab: Lab) -> None:
    names = [f"job-{word}" for word in lab.words(2, 5)]
    output = lab.run("", "Jobs", *names)
    output.has_just("^Started job-", [f"Started {name}" for name in names])
    output.has(f"{len(output.matching('^Started '))} threads started")
    expect(
        "the lines with limit=2", 2, len(lab.run("limit=2", "Jobs", *names).matching("^Started"))
    )


def check_1(lab: Lab) -> None:
    """The option's row has `.text`, and NULL as its default, so the variable is NULL unless the
    option is given. strncmp(name, prefix, strlen(prefix)) compares the start of a name."""
    word = lab.word()
    names = [word, *(f"{word}{i}" for i in range(lab.number(2, 15)))]
    output = lab.run(f"prefix={word}", "Jobs", f"not-{word}", *names, word[:-1])
    output.has_just("^Started ", [f"Started {name}" for name in names])
    output.has(f"{len(names)} threads started")
    output = lab.run(f"prefix={word},limit=2", "Jobs", "other", *names)
    output.has_just("^Started ", [f"Started {name}" for name in names[:2]])
    output.has(f"{len(names)} threads started")


def check_2(lab: Lab) -> None:
    """ThreadEnd needs a callback like on_thread_start, with a critical section of its own. Name it
    in Agent_OnLoad, and enable JVMTI_EVENT_THREAD_END in on_vm_init."""
    names = [f"job-{word}" for word in lab.words(2, 5)]
    output = lab.run("", "Jobs", "job-endless!", *names)
    output.has_just("^Ended job-", [f"Ended {name}" for name in names])
    output.has(f"{len(output.matching('^Ended '))} threads ended")


def check_3(lab: Lab) -> None:
    """No VMInit follows an attach, so do its work yourself. Enable the event first and list the
    threads second, so that none falls between. A thread can then come both ways: mark it with
    SetThreadLocalStorage, and test and set that mark under a raw monitor."""
    lab.needs_jdk_11()
    word, count = lab.word(), lab.number(200, 300)
    attaches = ["limit=many", "limit=9999", "limit=1"]
    output = lab.run(None, "Attaches", lab.agent.library, word, count, *attaches, errors=2)
    answers = ["refused", "accepted", "refused"]
    output.has_just("^Attach ", [f"Attach {a}: {b}" for a, b in zip(attaches, answers)])
    lines = Counter(output.matching("^Started "))
    for name in ["main", *(f"{word}{i}" for i in range(count))]:
        expect(f"the number of lines `Started {name}`", 1, lines[f"Started {name}"])
    output.has(f"{lines.total()} threads started")
