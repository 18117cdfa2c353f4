import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Makes garbage without end, on a thread that the argument names, until its input ends. */
public class BusyHeap {
    static class Junk { long a; }

    static class Faint {}

    static class Soft {}

    static class PerClass {}

    interface HasConstants {
        String FIRST = "first", SECOND = "second";
    }

    /** The interface changes the index of the field `referent`. */
    static class Weak extends WeakReference<Faint> implements HasConstants {
        Weak() {
            super(new Faint());
        }
    }

    static final List<Object> KEPT = new ArrayList<>();
    static final Weak[] WEAK = new Weak[100];
    static final SoftReference<Soft> SOFT = new SoftReference<>(new Soft());
    static volatile Object sink;

    /** Only a field of a Class object holds these values. */
    static final ClassValue<Object> PER_CLASS = new ClassValue<Object>() {
        @Override
        protected Object computeValue(Class<?> type) {
            PerClass[] values = new PerClass[100];
            for (int i = 0; i < values.length; i++) values[i] = new PerClass();
            return values;
        }
    };

    static void litter() {
        for (int i = 0; i < 1000; i++) sink = new Junk();
        for (int i = 0; i < WEAK.length; i++) WEAK[i] = new Weak();
    }

    public static void main(String[] args) throws Exception {
        PER_CLASS.get(String.class);
        for (int i = 0; i < 1000; i++) {
            KEPT.add(new Junk[10]);
            KEPT.add(new Junk[10]);
            KEPT.add(new Junk[2 * i]);
        }
        for (int i = 0; i < 10; i++) litter();
        Thread busy = new Thread(() -> {
            for (;; LockSupport.parkNanos(200_000)) litter();
        }, args.length > 0 ? args[0] : "busy");
        busy.setDaemon(true);
        busy.start();
        System.out.println("ready");
        while (System.in.read() >= 0) continue;
    }
}
