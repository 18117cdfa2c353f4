import java.util.concurrent.locks.LockSupport;

/**
 * What a tracer's probes could disturb: messages, finalizers and a full stack. With an argument, a
 * virtual thread takes a nap instead.
 */
public class HardToTrace {
    static final class Mortal {
        static volatile boolean finalized;

        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            finalized = true;
        }
    }

    static long[] longs;
    static Object[] objects;
    static HardToTrace nobody;
    double number;
    Object field;

    static void recurse(Object lock) {
        synchronized (lock) {
            try {
                recurse(lock);
            } finally {
                nobody = null;
            }
        }
    }

    static void fail(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException exception) {
            System.out.println(exception + " at " + exception.getStackTrace()[0]);
        }
    }

    /** Six bytecodes: getstatic, getfield, putstatic, getstatic, arraylength and ireturn. */
    static int counted() {
        kept = nobody.field;
        return longs.length;
    }

    static Object kept;

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Runnable nap = () -> LockSupport.parkNanos(1000000);
            Object thread =
                Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, nap);
            ((Thread) thread).join();
            return;
        }
        fail(() -> longs[0] = 1);
        fail(() -> objects[1].hashCode());
        fail(() -> nobody.number = 1);
        fail(() -> nobody.field = "");
        fail(() -> nobody.notify());
        fail(() -> System.arraycopy(new Object[1], 0, new Object[1], 1, 1));
        try {
            recurse(new Object());
        } catch (StackOverflowError full) {
            System.out.println("overflowed");
        }
        new Mortal();
        while (!Mortal.finalized) {
            System.gc();
            Thread.sleep(10);
        }
        nobody = new HardToTrace();
        longs = new long[0];
        System.out.println(counted());
    }
}
