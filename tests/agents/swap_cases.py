"""Edits for hotSwap to make or to refuse. In a class's text, «old¦new» marks each edit.

A case is the body of a Supplier class, what its live object says before the swap, and either what
it says afterwards or, as a Refused, a part of the reason."""


class Refused(str):
    pass


LAMBDAS = Refused("lambdas were renumbered")
CLASSES = Refused("anonymous classes were renumbered")
CAPTURES = Refused("captures other variables")


def routes(name, before, after):
    """A class that keeps Suppliers by key, and calls the one under "show"."""
    puts = ["".join(f'm.put("{key}", {code});' for key, code in one) for one in (before, after)]
    return f"""Map<String, Supplier<String>> m = new HashMap<>();
        public {name}() {{ «{puts[0]}¦{puts[1]}» }}
        public Object get() {{ return m.get("show").get(); }}"""


def arrow(key, text):
    return key, f'() -> "{text}"'


def anonymous(key, text):
    return key, f'new Supplier<String>() {{ public String get() {{ return "{text}"; }} }}'


def switch(cases):
    return f"""static String f(TimeUnit u) {{ switch (u) {{ {cases} default: return "?"; }} }}
        public Object get() {{ return f(DAYS) + f(HOURS) + f(MINUTES); }}"""


def kept(code):
    return f"""Supplier<Object> kept = make(5, 3);
        static Supplier<Object> make(int a, int b) {{ {code} }}
        public Object get() {{ return kept.get(); }}"""


DAY, HOUR = 'case DAYS: return "d";', 'case HOURS: return "h";'
JAVA = {
    "CaseAdded": (switch(f'«¦case MINUTES: return "m";» {DAY} {HOUR}'), "dh?", Refused("switch")),
    "CasesMoved": (switch(f"«{DAY} {HOUR}¦{HOUR} {DAY}»"), "dh?", Refused("switch")),
    "CaseEdited": (switch(f'{DAY} case HOURS: return «"h"¦"H" + u.ordinal()»;'), "dh?", "dH5?"),
    "CaptureAdded": (kept('return () -> "n" «¦+ a»;'), "n", CAPTURES),
    "CaptureReplaced": (kept("return () -> «a¦b»;"), "5", CAPTURES),
    "CapturesMoved": (kept("int c = a, d = b; return () -> «c - d¦d - c»;"), "2", CAPTURES),
    "CaptureShifted": (kept("«¦int k = 2;» int c = a «¦* k»; return () -> c «¦+ 1»;"), "5", "6"),
    "TargetRenamed": (
        """Supplier<Object> kept = TargetRenamed::«f¦g»;
        private static Object «f¦g»() { return 1; } public Object get() { return kept.get(); }""",
        "1",
        Refused("method"),
    ),
    "LocalsMoved": (
        """Supplier<Object> kept; public Object get() { return kept.get(); }
        { Supplier<Object> «a = () -> 1, b = () -> 2¦b = () -> 2, a = () -> 1»; kept = a; }""",
        "1",
        LAMBDAS,
    ),
    "FieldsMoved": (
        """Supplier<Object> a, b; public Object get() { return a.get(); }
        { «a = () -> 1; b = () -> 2;¦b = () -> 4; a = () -> 3;» }""",
        "1",
        LAMBDAS,
    ),
    "NotLoadedMoved": (
        """Supplier<Object> kept = make(true); public Object get() { return kept.get(); }
        static Supplier<Object> make(boolean is) { return «is¦!is»
            ? new Supplier<Object>() { public Object get() { return «1¦2»; } }
            : new Supplier<Object>() { public Object get() { return «2¦1»; } }; }""",
        "1",
        CLASSES,
    ),
    "TwinEdited": (
        """Supplier<Object> kept = make(true); public Object get() { return kept.get(); }
        static Supplier<Object> make(boolean is) { return is
            ? new Supplier<Object>() { public Object get() { return «1¦2»; } }
            : new Supplier<Object>() { public Object get() { return 1; } }; }""",
        "1",
        "2",
    ),
    "AccessorsMoved": (
        """private int a = 5, b = 3; public Object get() { return new Inner().f(); }
        class Inner { int f() { return «a - b¦b - a»; } }""",
        "2",
        Refused("accessors"),
    ),
    "LoadsLater": (
        """int calls; public Object get() { return calls++ == 0 ? "first" : new Later().text(); }
        static class Later { «¦int added;» String text() { return "«old¦new»"; } }""",
        "first",
        "new",
    ),
}
for kind, make, refusal in ("Lambdas", arrow, LAMBDAS), ("Classes", anonymous, CLASSES):
    first = [make("show", "shown"), make("delete", "deleted")]
    for change, second, outcome in [
        ("Moved", first[::-1], refusal),
        ("MovedAndEdited", [make("delete", "gone"), make("show", "seen")], refusal),
        ("Shifted", [make("list", "listed"), first[0]], refusal),
        ("Edited", [make("show", "seen"), make("delete", "gone")], "seen"),
        ("MadeEqual", [make("show", "deleted"), first[1]], "deleted"),
    ]:
        JAVA[kind + change] = (routes(kind + change, first, second), "shown", outcome)

KOTLIN_WHEN = """fun f(u: TimeUnit) = when (u) {{ {}; else -> "?" }}
    override fun get() = f(TimeUnit.DAYS) + f(TimeUnit.HOURS)"""
KOTLIN_ROUTES = """val m = HashMap<String, () -> String>()
    init {{ {} }}
    override fun get() = m["show"]!!()"""
KOTLIN_COROUTINE = """var next: Continuation<Unit>? = null
    var text = ""
    suspend fun pause() = suspendCoroutine<Unit> {{ next = it }}
    suspend fun work() {{ {} }}
    init {{ ::work.startCoroutine(Continuation(EmptyCoroutineContext) {{}}) }}
    override fun get(): String {{ next!!.resume(Unit); return text }}"""
KOTLIN = {
    "WhenMoved": (
        KOTLIN_WHEN.format('TimeUnit.«DAYS -> "d"¦HOURS -> "h"»; TimeUnit.«HOURS¦DAYS» -> "x"'),
        "dx",
        Refused("`when`"),
    ),
    "WhenEdited": (
        KOTLIN_WHEN.format('TimeUnit.DAYS -> "«d¦D»"; TimeUnit.HOURS -> "h"'),
        "dh",
        "Dh",
    ),
    "Moved": (
        KOTLIN_ROUTES.format('m["«show¦x»"] = { "«a¦b»" }; m["«x¦show»"] = { "«b¦a»" }'),
        "a",
        Refused("were renumbered"),
    ),
    "Edited": (KOTLIN_ROUTES.format('m["show"] = { "«a¦c»" }; m["x"] = { "«b¦d»" }'), "a", "c"),
    "PauseAdded": (
        KOTLIN_COROUTINE.format('«¦pause();» pause(); text = "a"; pause(); text = "b"; pause()'),
        "a",
        Refused("suspended coroutine"),
    ),
    "PauseKept": (
        KOTLIN_COROUTINE.format('pause(); text = "a"; pause(); text = "«b¦c»"; pause()'),
        "a",
        "c",
    ),
}

SCALA_ROUTES = 'val m = Map({})\n def get: AnyRef = m("show")()'
SCALA = {
    "Moved": (
        SCALA_ROUTES.format('"«show¦x»" -> (() => "«a¦b»"), "«x¦show»" -> (() => "«b¦a»")'),
        "a",
        Refused("were renumbered"),
    ),
    "Edited": (SCALA_ROUTES.format('"show" -> (() => "«a¦c»"), "x" -> (() => "«b¦d»")'), "a", "c"),
    "SymbolChanged": ("def get: AnyRef = '«a¦b».name", "a", Refused("Scala symbol")),
    "StructuralCall": (
        """def get: AnyRef = ("Ab": { def toLowerCase(): String; def toUpperCase(): String })
            .to«Upper¦Lower»Case()""",
        "AB",
        Refused("structural type"),
    ),
    "Matched": ('def get: AnyRef = List(1) match { case h :: _ => "«a¦b»" + h }', "a1", "b1"),
}

GROOVY = {
    "CallChanged": (
        'def get() { "Mixed".to«Upper¦Lower»Case() }',
        "MIXED",
        Refused("Groovy calls"),
    ),
    "TextEdited": ('def get() { "«old¦new»".toUpperCase() }', "OLD", "NEW"),
    "NumberChanged": ("def get() { «1.5¦2.5» }", "1.5", Refused("Groovy keeps as a constant")),
    "Moved": (
        'def m = [«show¦x»: { "«a¦b»" }, «x¦show»: { "«b¦a»" }]; def get() { m.show() }',
        "a",
        CLASSES,
    ),
    "Edited": ('def m = [show: { "«a¦c»" }, x: { "«b¦d»" }]; def get() { m.show() }', "a", "c"),
}

# By suffix: the cases, the start of a source file, and the head of a class.
LANGUAGES = {
    "java": (
        JAVA,
        """import static java.util.concurrent.TimeUnit.*; import java.util.concurrent.TimeUnit;
        import java.util.*; import java.util.function.Supplier;""",
        "public class {} implements Supplier<Object>",
    ),
    "kt": (
        KOTLIN,
        "import java.util.concurrent.TimeUnit\nimport kotlin.coroutines.*",
        "class {} : java.util.function.Supplier<String>",
    ),
    "scala": (SCALA, "", "class {} extends java.util.function.Supplier[AnyRef]"),
    "groovy": (GROOVY, "", "class {} implements java.util.function.Supplier"),
}
