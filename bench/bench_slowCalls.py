import tempfile
import time
from pathlib import Path
from typing import Any

from bench_callWatch import AT, jfr, nanos_per_call
from bench_triage import SERVICES, WARM_UP_SECONDS, Rates, rates_during, slowdown
from measure import ROOT, agent, each_round, jdk, run, table

METHODS = {
    "jetty": "org.eclipse.jetty.server.Handler.handle",
    "zookeeper": "org.apache.zookeeper.server.RequestProcessor.processRequest",
}


def calls() -> None:
    flags = {
        "slowCalls": [agent("slowCalls", AT)],
        "JFR method timing": jfr("method-timing=CallCost::price"),
        "JFR method tracing, with a threshold of 100 ms": jfr(
            "jdk.MethodTrace#filter=CallCost::price,jdk.MethodTrace#threshold=100ms"
        ),
    }
    nanos_per_call("Added to a call", flags)


def settled_rates(service: Any, *attach: str) -> Rates:
    """The JIT gets a few seconds to compile the changed methods again."""
    run([str(ROOT / "scripts/attach"), str(service.pid), "slowCalls", *attach])
    time.sleep(4)
    return rates_during(service, ["sleep", "6"])


def row(name: str) -> list[str]:
    with tempfile.TemporaryDirectory() as scratch:
        SERVICES["compile_services"](jdk() / "bin/javac", scratch)
        with SERVICES["serving"](name, jdk() / "bin/java", scratch, Path(scratch), 0) as service:
            time.sleep(WARM_UP_SECONDS)
            plain, watched = [rates_during(service, ["sleep", "6"])], []
            options = f"at={METHODS[name]},period=5s,delta,file={scratch}/slow.txt"
            for _ in each_round(7):
                watched.append(settled_rates(service, options))
                plain.append(settled_rates(service, "stop"))
    return [
        f"`{'.'.join(METHODS[name].split('.')[-2:])}` of {name}",
        f"{plain[0].requests:,.0f}",
        slowdown([r.requests for r in plain], [r.requests for r in watched]),
        slowdown([r.client_ticks for r in plain], [r.client_ticks for r in watched]),
    ]


def service() -> None:
    heads = ["Requests a second", "By requests", "By the clients' work"]
    table("Slowdown", heads, [row(name) for name in METHODS])


PARTS = [calls, service]
