from bench_callWatch import AT, jfr, nanos_per_call
from bench_triage import HEADS, rates_without_and_with, slowdowns
from measure import agent, table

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


def row(name: str) -> list[str]:
    options = f"at={METHODS[name]},period=5s,delta"
    plain, watched = rates_without_and_with(name, "slowCalls", options)
    return [
        f"`{'.'.join(METHODS[name].split('.')[-2:])}` of {name}",
        f"{plain[0].requests:,.0f}",
        *slowdowns(plain, watched),
    ]


def service() -> None:
    table("Slowdown", HEADS, [row(name) for name in METHODS])


PARTS = [calls, service]
