#!/usr/bin/env python3
"""Writes the C file with a wrapper for each JVMTI function, JVMTI event and JNI function.

Usage: generate.py JNI_H OUTPUT
"""

import re
import sys
from pathlib import Path

sys.dont_write_bytecode = True  # the build must leave the sources as they are

import tracing  # noqa: E402
from table import Entry, JniFunction, Parameter, read_jni, read_table  # noqa: E402

HERE = Path(__file__).resolve().parent
HEADERS = [HERE.parent / "checks/checks.h", HERE.parent / "relay/relay.h"]
CHECKED = re.findall(r"\bchecked_(\w+)\(", "".join(path.read_text("utf-8") for path in HEADERS))
PHASES = {"onload": "the OnLoad phase", "start": "the start phase", "live": "the live phase"}

# The JNI table of an older JVM ends before these functions.
JNI_SINCE = {"GetModule": 9, "IsVirtualThread": 19, "GetStringUTFLengthAsLong": 24}
# A refused call of these returns JNI_ERR. Any other returns 0 or NULL.
JNI_WITH_STATUS = """Throw ThrowNew PushLocalFrame EnsureLocalCapacity RegisterNatives
    UnregisterNatives MonitorEnter MonitorExit GetJavaVM""".split()


def declared(first: str, parameters: list[Parameter], is_variadic: bool = False) -> str:
    return ", ".join([first, *map(str, parameters), *["..."] * is_variadic])


def passed(first: str, parameters: list[Parameter]) -> str:
    return ", ".join([first, *(parameter.name for parameter in parameters)])


def lines(statements: list[str]) -> str:
    return "\n        ".join(statements)


def note_block(entry: Entry, path: str) -> str:
    """The statement that tells blocks.c of one item of the fact `allocates`."""
    steps = re.findall(r"([\w*]+)(\[\w*\])?", path)
    part = ".".join(name for name, _ in steps if name != "*")
    loops, value = f"if ({steps[0][0]}) ", ""
    for depth, (name, brackets) in enumerate(steps):
        length = brackets.strip("[]")
        length = length and (f"{value}.{length}" if value else tracing.length_of(entry, length))
        if name != "*":
            value = f"{value}.{name}" if value else f"(*{name})"
        if length and depth + 1 < len(steps):
            loops += f"for (jint i{depth} = 0; i{depth} < {length}; i{depth}++) "
            value += f"[i{depth}]"
    if not brackets:
        return f'{loops}blocks_add_text(&call, "{part}", {value});'
    size = f"{length} * sizeof {value}[0]" if length else "1"
    return f'{loops}blocks_add(&call, "{part}", {value}, {size});'


def function_wrapper(entry: Entry) -> str:
    parameters = declared("jvmtiEnv *env", entry.parameters, entry.is_variadic)
    index, field = entry.number - 1, entry.of_type("jfieldID")
    if entry.name in CHECKED:
        relay = f"checked_{entry.name}({passed('&call', entry.parameters)})"
    else:
        function = (
            f"(jvmtiError (JNICALL *)({parameters}))((const any_function *)*call.jvm)[{index}]"
        )
        relay = f"({function})({passed('call.jvm', entry.parameters)})"
    start = ["trace_call_start(&trace, &call);"] if "slow" in entry.facts else []
    subjects = [entry.of_type(name) or "0" for name in ("jvmtiEvent", "jmethodID", "jfieldID")]
    return f"""
static jvmtiError JNICALL {entry.name}({parameters})
{{
    struct call call;
    bool is_allowed = call_begin(&call, &function_facts[{index}], env, RETURN_ADDRESS)\
{f" && check_field(&call, klass, {field})" if field else ""};
    bool is_traced = is_tracing;
    struct trace trace;
    if (is_traced) {{
        trace = trace_begin(call.thread);
        {lines(tracing.arguments(entry) + start)}
    }}
    count_jvm_call(call.thread, 1);
    if (is_allowed)
        call.error = {relay};
    count_jvm_call(call.thread, -1);
    if (call.error == JVMTI_ERROR_NONE) {{
        {lines([note_block(entry, path) for path in entry.facts.get("allocates", [])])}
    }}
    if (is_traced && call.error == JVMTI_ERROR_NONE) {{
        {lines(["trace.has_returned = true;", *tracing.results(entry)])}
    }}
    if (is_traced)
        trace_call(&trace, &call);
    if (call.error != JVMTI_ERROR_NONE)
        check_error(&call, {", ".join(subjects)});
    return call.error;
}}
"""


def event_wrapper(entry: Entry) -> str:
    parameters = declared("jvmtiEnv *jvm", entry.parameters)
    arguments = passed("&visit.environment->functions", entry.parameters)
    taken = [re.split(r"[\[\]]", block) for block in entry.facts.get("takes", [])]
    return f"""
static void JNICALL {entry.name}({parameters})
{{
    struct visit visit;
    if (!event_begin(&visit, jvm, {entry.number}))
        return;
    if (is_tracing) {{
        struct trace trace = trace_begin(visit.thread);
        {lines([*tracing.arguments(entry), "trace_event(&trace, &visit);"])}
    }}
    ((void (JNICALL *)({parameters}))visit.callback)({arguments});
    {lines([f"blocks_give_to_jvm(&visit, {block}, *{size});" for block, size, _ in taken])}
    event_end(&visit);
}}
"""


def jni_wrapper(function: JniFunction) -> str:
    name, is_void = function.name, function.result == "void"
    parameters = declared("JNIEnv *env", function.parameters, function.is_variadic)
    arguments = passed("env", function.parameters)
    refusal = "" if is_void else "JNI_ERR" if name in JNI_WITH_STATUS else "0"
    result = "" if is_void else f"{function.result} returned = "
    relay = f"{result}jvm_jni.{name}({arguments});"
    if function.is_variadic:  # each such function has a twin that takes a va_list
        relay = f"va_list list; va_start(list, {function.parameters[-1].name}); "
        relay += f"{result}jvm_jni.{name}V({arguments}, list); va_end(list);"
    return f"""
static {function.result} JNICALL jni_{name}({parameters})
{{
    struct thread *thread = NULL;
    if (reasons_to_watch_jni && !(thread = jni_call_begin(env, "{name}", RETURN_ADDRESS)))
        return {refusal};
    {relay}
    if (thread)
        count_jvm_call(thread, -1);
    return{"" if is_void else " returned"};
}}
"""


def row(entry: Entry) -> str:
    facts = entry.facts
    needs = f'"{" and ".join(facts["needs"])}"' if "needs" in facts else "NULL"
    if entry.kind == "event":
        index = f"{entry.number} - FIRST_EVENT"
        members = [needs, str("restricted" in facts).lower()]
    else:
        index = f"{entry.number} - 1"
        phases = " or ".join(PHASES.get(phase, "any phase") for phase in facts["phases"])
        is_safe = str("callback-safe" in facts).lower()
        members = [f'"{phases}"', needs, is_safe, facts.get("since", ["8"])[0]]
    return (
        f'    [{index}] = {{"{entry.name}", {", ".join(members)}, (any_function){entry.name}}},\n'
    )


def jni_installer(functions: list[JniFunction]) -> str:
    text = "\nvoid wrap_jni_functions(jniNativeInterface *table, int jdk)\n{\n"
    for name in (function.name for function in functions):
        text += f"    if (jdk >= {JNI_SINCE.get(name, 8)}) {{\n"
        text += f"        jvm_jni.{name} = table->{name};\n"
        text += f"        table->{name} = jni_{name};\n    }}\n"
    return text + "}\n"


def main() -> None:
    entries = read_table(HERE / "facts.txt")
    functions = [entry for entry in entries if entry.kind == "function"]
    events = [entry for entry in entries if entry.kind == "event"]
    # FatalError must not return, so it cannot be refused.
    jni = [function for function in read_jni(Path(sys.argv[1])) if function.name != "FatalError"]
    parts = [
        "/* Written by jvmtiCheck/facts/generate.py. */\n",
        '#include "relay/relay.h"\n',
        *map(function_wrapper, functions),
        *map(event_wrapper, events),
        "\nconst struct function_facts function_facts[FUNCTION_COUNT] = {\n",
        *map(row, functions),
        "};\n\nconst struct event_facts event_facts[EVENT_COUNT] = {\n",
        *map(row, events),
        "};\n\nstatic jniNativeInterface jvm_jni;\n",
        *map(jni_wrapper, jni),
        jni_installer(jni),
    ]
    Path(sys.argv[2]).write_text("".join(parts), "utf-8")


main()
