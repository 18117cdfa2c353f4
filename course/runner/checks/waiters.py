from runner.lab import Lab


def check_1(lab: Lab) -> None:
    """on_wait has the limit. It also comes for a wait that is about to throw: see `is_owner`."""
    limits = lab.numbers(3, 1, 20)
    lines = [f"main waits up to {limit} ms" for limit in limits]
    lab.run("", "Waits", *limits).has_just("^main waits", lines)


def check_2(lab: Lab) -> None:
    """GetObjectMonitorUsage needs can_get_monitor_info. Its `owner` may be NULL, and its two
    arrays are yours to deallocate."""
    owner, count = lab.word(), lab.number(1, 4)
    output = lab.run("owners,file=out.txt", "Queues", "Owner of LQueues", owner, *[1] * count)
    lines = [f"Owner of LQueues${name};: {owner}" for name in ["Door"] + ["Gate"] * count]
    output.has_just("^Owner of LQueues", lines)


def check_3(lab: Lab) -> None:
    """Keep an atomic count in struct monitor. It goes up when a thread blocks, and down when
    that thread has the monitor."""
    waves = lab.numbers(3, 2, 6)
    output = lab.run("queues,file=out.txt", "Queues", "Queue at LQueues", "owner", *waves)
    lines = [f"Queue at LQueues$Gate;: {n + 1}" for wave in waves for n in range(wave)]
    output.has_just("^Queue at LQueues", ["Queue at LQueues$Door;: 1", *lines])
