from runner.lab import Lab, expect


def column(lab: Lab, options: str, key: str, *numbers: int) -> dict[str, object]:
    report = lab.run(f"include=Calls,format=json,{options}", "Calls", *numbers).report()
    return {m["method"]: m.get(key) for c in report["classes"] for m in c["methods"]}


def check_1(lab: Lab) -> None:
    """struct classfile_method has `access`, and classfile_constants.h names its bits."""
    depth = lab.number(1, 99)
    calls = {"down": depth + 1, "<clinit>": 1, "loop": 1, "main": 1, "swallow": 1}
    expect("the calls of each method", calls, column(lab, "static", "calls", depth, 1, 1))


def check_2(lab: Lab) -> None:
    """on_throw is the place where an exception leaves a method, whoever threw it. Add a counter
    in methods.h, and read it in methods_report."""
    depth = lab.number(1, 99)
    came = column(lab, "", "throws", depth, 1, 1)
    expected = {"down": depth + 1, "swallow": 0, "main": 0}
    expect("`throws`", expected, {name: came.get(name) for name in expected})


def check_3(lab: Lab) -> None:
    """before_instruction gives each opcode. The conditional jumps are ifeq to if_acmpne, and
    also ifnull and ifnonnull, which lie elsewhere. A goto is none."""
    depth, rounds = lab.number(1, 99), lab.number(10, 9999)
    came = column(lab, "", "branches", depth, 1, rounds)
    expected = {"down": depth + 1, "loop": 2 * rounds + 1, "twice": 0}
    expect("`branches`", expected, {name: came.get(name) for name in expected})
