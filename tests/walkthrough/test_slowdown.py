"""A loaded Tomcat slows down half way through a run, and two intervals show why.

SLOWDOWN_SECONDS is the length of the run.
"""

import os
import re
import shutil
import threading
import time
from pathlib import Path

import browser
import pprof
from harness import build_jdk, command, library, wait_for
from test_walk_through import HERE, TOMCAT, buy

SECONDS = int(os.environ.get("SLOWDOWN_SECONDS", 15))
INTERVALS = 10
CULPRIT = "shop.Shop.searchBlacklist"


def serve(jdk, launch):
    """Leaves the files cpu-N.pprof and cpu-N.html. The slowdown begins after the fifth of each."""
    javac = [build_jdk().tool("javac"), "--release", "11", "-Xlint:all,-path,-classfile", "-Werror"]
    command(*javac, "-cp", TOMCAT, "-d", "server", HERE / "Server.java")
    command(*javac, "-cp", TOMCAT, "-d", "app/WEB-INF/classes", HERE / "slowdown/shop/Shop.java")
    path = f"{TOMCAT}:{Path.cwd()}/server"
    jvm = launch(jdk, "-Xmx256m", "-cp", path, "Server", Path.cwd() / "app")
    port = int(re.search(r"port (\d+)", jvm.stdout)[1])
    buy(port, 100)

    # A run has one format, so a copy of the library draws the pages, and samples the other way.
    copy = str(shutil.copy(library("cpuSampler"), Path.cwd() / "copy.so"))
    each = f"period={1000 * SECONDS // INTERVALS}ms,delta,interval={2 if SECONDS < 60 else 10}ms"
    done = threading.Event()

    def client():
        while not done.is_set():
            buy(port, 5)

    def wait_for_reports(number):
        time.sleep(max(0, began + SECONDS * number / INTERVALS - time.monotonic()))
        paths = [Path(f"cpu-{number}.{kind}") for kind in ("pprof", "html")]
        wait_for(lambda: all(path.exists() and path.stat().st_size for path in paths))

    clients = [threading.Thread(target=client) for _ in range(2)]
    for thread in clients:
        thread.start()
    try:
        jvm.attach("cpuSampler", f"{each},async=n,file=cpu-%n.pprof")
        jvm.attach(copy, f"{each},file=cpu-%n.html")
        began = time.monotonic()
        wait_for_reports(INTERVALS // 2)
        buy(port, 1, "grow")
        wait_for_reports(INTERVALS)
    finally:
        done.set()
        for thread in clients:
            thread.join()
    jvm.finish(clean=False)


def test_two_intervals_show_the_culprit(newest_jdk, launch):
    serve(newest_jdk, launch)
    # Shares, since the clients send less to a slower server, and other tests take cores at times.
    compared = "-normalize", "-diff_base=cpu-5.pprof", "cpu-10.pprof"
    print(pprof.run("-top", "-nodecount=5", *compared))
    growth = pprof.top("-unit=ms", *compared)
    assert max(growth, key=lambda name: growth[name][0]) == CULPRIT
    later = pprof.top("-unit=ms", "cpu-10.pprof")
    assert next(iter(later)) == "shop.Shop.render"  # one profile alone would mislead
    idle = sum(own for name, (own, _) in later.items() if re.search("EPoll.wait|accept", name))
    assert idle < later[CULPRIT][0] / 2

    with browser.started("chromium") as driver:
        page = browser.Page(driver)
        page.open("cpu-10.html")
        print(page.compare("cpu-5.html"))
        page["scaled"].click()
        page.view("methods")
        print(*page.rows()[:3], sep="\n")
        assert page.rows()[0][-1] == CULPRIT
