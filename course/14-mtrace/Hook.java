import java.util.concurrent.atomic.AtomicLong;

/** What the probes call: a counter for each method's number. */
public class Hook {
    private static final int MAX_METHODS = 100_000; // as in lesson.c
    private static final AtomicLong[] CALLS = newCounters();

    private static AtomicLong[] newCounters() {
        AtomicLong[] counters = new AtomicLong[MAX_METHODS];
        for (int i = 0; i < counters.length; i++) {
            counters[i] = new AtomicLong();
        }
        return counters;
    }

    public static void count(int method) {
        CALLS[method].incrementAndGet();
    }

    static long getCalls(int method) {
        return CALLS[method].get();
    }
}
