import java.util.concurrent.locks.LockSupport;

/** What the probes in LockSupport call. */
public class Hook {
    public static void parked(long began) {
        long nanos = System.nanoTime() - began;
        Object blocker = LockSupport.getBlocker(Thread.currentThread());
        record(blocker == null ? Void.class : blocker.getClass(), nanos);
    }

    private static native void record(Class<?> type, long nanos);
}
