import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;

/** What the probes and the sampler call. */
public class Hook {
    // Not System.out, which the program may have locked, or replaced by code of its own.
    private static final PrintStream OUT =
        new PrintStream(new FileOutputStream(FileDescriptor.out));
    private static final AtomicLong CALLS = new AtomicLong();
    private static final Set<Call> OPEN = ConcurrentHashMap.newKeySet();

    private static final class Call {
        final long number = CALLS.incrementAndGet();
        final Thread thread = Thread.currentThread();
        final Map<String, Integer> samples = new ConcurrentHashMap<>(); // a count for each stack
        final long began = System.nanoTime();
    }

    public static Object begin() {
        Call call = new Call();
        OPEN.add(call);
        return call;
    }

    public static void end(Object token, int slowMillis) {
        Call call = (Call) token;
        long nanos = System.nanoTime() - call.began;
        OPEN.remove(call);
        if (nanos / 1_000_000 >= slowMillis) {
            report(call, "took " + nanos / 1_000_000 + " ms");
        }
    }

    private static void report(Call call, String outcome) {
        StringBuilder text = new StringBuilder("Call " + call.number + " " + outcome + "\n");
        for (Map.Entry<String, Integer> row : call.samples.entrySet()) {
            text.append("  " + row.getValue() + " samples in " + row.getKey() + "\n");
        }
        OUT.print(text);
    }

    static void napAndSample() throws InterruptedException {
        Thread.sleep(10);
        for (Call call : OPEN) {
            String stack = stackOf(call.thread);
            if (stack != null && OPEN.contains(call)) {
                call.samples.put(stack, call.samples.getOrDefault(stack, 0) + 1);
            }
        }
    }

    /** The names of the thread's innermost methods, or null if the thread has ended. */
    private static native String stackOf(Thread thread);
}
