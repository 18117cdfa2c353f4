"""jvmti-attach triage."""

import re
import shlex
import subprocess
from pathlib import Path

import pytest
from harness import PATIENCE, ROOT, build_jdk, command, wait_for
from services import SOURCES, compile_services, serving

HEADINGS = {
    "loop": "CPU: ",
    "monitor": "Monitor: ",
    "semaphore": "Waiting: ",
    "garbage": "Garbage: ",
    "deadlock": "Deadlock: 2 threads",
}


def triage(pid, options="duration=1s"):
    return command(ROOT / "scripts/attach", pid, "triage", options).stdout


def line_of(fault):
    lines = (SOURCES / "shop/Faults.java").read_text().splitlines()
    return 1 + next(i for i, line in enumerate(lines) if line.endswith(f"// {fault}"))


@pytest.mark.parametrize("name", ["jetty", "zookeeper"])
def test_each_planted_fault_comes_first(newest_jdk, name, tmp_path):
    jdk = newest_jdk if name == "jetty" else build_jdk()
    compile_services(build_jdk().tool("javac"), tmp_path)
    log = tmp_path / "gc.log"
    flags = ["-Xmx256m", f"-Xlog:gc,safepoint:file={log}"]
    with serving(name, jdk.tool("java"), tmp_path, tmp_path, 10, flags) as service:
        wait_for(lambda: service.ask_for("none") > 200)
        assert "\nNothing stands out.\n" in triage(service.pid, "duration=2s")
        for fault, heading in HEADINGS.items():
            pauses = log.read_text()
            before = service.ask_for(fault)
            wait_for(lambda: service.ask_for(fault) > before + 20)
            summary = triage(service.pid)
            first = re.search(r"^1\. (.*?)\n     (\S.*?)$", summary, re.M | re.S)
            assert first and first[1].startswith(heading), summary
            assert re.search(
                rf"at shop\.Faults\.\w+\(Faults\.java:{line_of(fault)}\)", first[1]
            ), summary
            assert len(summary.splitlines()) < 24 and "Not seen" not in summary
            if fault == "loop":
                suggested = first[2].replace("duration=30s", "duration=1ms")
                timing, watching = summary.splitlines()[-2:]
        command(*shlex.split(suggested))
        assert "RedefineClasses" not in log.read_text()
        service.ask_for("loop")
        timed = command(*shlex.split(timing.replace("30s", "1ms"))).stdout
        assert timed.startswith("shop.Faults.price: ")
        assert command(*shlex.split(watching)).stdout.endswith("shop.Faults.price: 10 calls\n")
    assert "Pause Young" in pauses and "Pause Full" not in log.read_text()
    # For a deadlock, waiters reads the threads' roots, which the JVM also calls a heap walk.
    assert not re.search("HeapIterate|HeapWalk", pauses)


def test_threads_with_nothing_to_do_are_no_finding(jdk, launch):
    jvm = launch(jdk, "Resting")
    summary = triage(jvm.pid)
    if jdk.version == 8:
        assert "Nothing stands out in what could be seen" in summary
        assert re.findall(r"Not seen: (.*?)\.", summary) == ["Allocated bytes"]
    else:
        assert "\nNothing stands out.\n" in summary
    jvm.tell("clog")
    summary = triage(jvm.pid)
    assert re.search(
        r"1\. Waiting: [\d.]+ threads at a time wait for a queue or a pool\n +at Resting.send",
        summary,
    )
    assert "\n2. " not in summary
    jvm.finish()


def test_a_hung_pool_and_a_loop_of_many_methods(jdk, launch):
    jvm = launch(jdk, "Resting")
    jvm.tell("starve")
    jvm.tell("spin")
    summary = triage(jvm.pid)
    assert re.search(
        r"1\. Waiting: .* for a FutureTask\n +at Resting.waitForHelp\(", summary
    ), summary
    assert re.search(r"2\. CPU: .*\n +at Resting.spin\(", summary), summary


def test_parked_virtual_threads_are_seen(newest_jdk, launch):
    if newest_jdk.version < 25:
        pytest.skip("triage runs parkers from JDK 25 on")
    jvm = launch(newest_jdk, "Resting")
    jvm.tell("virtual")
    summary = triage(jvm.pid)
    assert re.search(r"1\. Waiting: .* a queue or a pool\n +at Resting.send\(", summary), summary
    assert "\n2. " not in summary


@pytest.mark.unchecked
def test_a_running_agent_is_left_alone_and_ctrl_c_still_reports(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    jvm.attach("waiters", "quiet")
    args = jvm.attach_command("triage", "duration=1h")
    attach = subprocess.Popen(args, stdout=subprocess.PIPE, text=True)
    wait_for(lambda: jvm.attach("status").stdout.count("duration=") == 3)
    assert "too little to judge" in jvm.attach("triage", "duration=1s", status=1).stderr
    attach.terminate()
    summary = attach.communicate(timeout=PATIENCE)[0]
    assert (
        "Not seen: Time blocked on monitors. waiters is running already." in summary
        and "CPU 0." in summary
    )
    assert re.findall(r"^\w+", jvm.attach("status").stdout, re.M) == ["waiters"]


@pytest.mark.quick
def test_bad_options_are_refused_before_any_attach(newest_jdk, launch):
    jvm = launch(newest_jdk, "Puppet")
    assert "the nearest is duration" in jvm.attach("triage", "duraton=1s", status=2).stderr
    assert "ends in .html" in jvm.attach("triage", "file=x.json", status=2).stderr
    assert (
        "cannot write absent/x.html" in jvm.attach("triage", "file=absent/x.html", status=1).stderr
    )
    assert "waiters" not in Path(f"/proc/{jvm.pid}/maps").read_text()


@pytest.mark.parametrize("browser", ["chromium"], indirect=True)
def test_the_page_has_the_summary_and_the_graphs(newest_jdk, launch, page):
    jvm = launch(newest_jdk, "Resting")
    jvm.tell("clog")
    jvm.tell("deadlock")
    wait_for(lambda: "Deadlock:" in jvm.attach("threadViewer").stdout)
    summary = triage(jvm.pid, "duration=1s,file=triage.html")
    assert '"<b>&amp;"</b>" at Resting.' in summary
    page.open("triage.html")
    assert page.each("pre", "e.textContent") == [summary]
    inner = "e.contentDocument.documentElement.textContent"
    (parked,) = page.each("iframe[title='Time parked']", inner)
    assert "Resting.send" in parked
    (shown,) = page.each("iframe[title='Time parked']", "e.contentDocument.body.innerText")
    assert "mode=wall" in shown and str(jvm.pid) in shown
    linked = page.each("nav a", "document.querySelector(e.hash).textContent")
    assert linked == ["CPU time", "Time blocked on monitors", "Time parked", "Allocated bytes"]
