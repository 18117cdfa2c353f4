import java.lang.reflect.Method;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;

/** Reaches a few allocations by many ways that a calling context could confuse. */
public class Contexts implements Runnable, Cloneable {
    static final int ROUNDS = 6000;
    static volatile Object sink;

    static class Made {
        Made(boolean fails) {
            if (fails)
                throw new Failure();
        }
    }

    static class Derived extends Made {
        Derived() {
            super(true);
        }
    }

    @SuppressWarnings("serial")
    static class Failure extends RuntimeException {
        Failure() {
            super(null, null, false, false);
        }
    }

    static class Late { static final Object MADE = new Made(false); }

    @Override
    public void run() {
        sink = new Made(false);
    }

    static void descend(int levels, Runnable then) {
        if (levels == 0)
            then.run();
        else if (levels % 2 == 0)
            descend(levels - 1, then);
        else
            descend(levels - 1, then);
    }

    static void fail() {
        sink = new Derived();
    }

    /** The JVM makes an array for the constant, just after the method's own. */
    static void constant(int round) {
        sink = new byte[3];
        if (round == 100)
            sink = "a constant that nothing else has";
        if (round == 200)
            sink = Late.MADE;
    }

    void work() {
        try {
            Method run = Contexts.class.getMethod("run");
            Runnable sameName = this::run;
            for (int round = 0; round < ROUNDS; round++) {
                descend(round % 9, round % 7 == 6 ? sameName : this);
                descend(round % 3, () -> sink = new long[2][2]);
                try {
                    descend(round % 4, Contexts::fail);
                } catch (Failure expected) {
                    run();
                }
                if (round < 3) /* later the JDK makes a class for the call */
                    run.invoke(this);
                sink = clone();
                constant(round);
            }
        } catch (ReflectiveOperationException | CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }

    static ThreadFactory factory(boolean isVirtual) throws ReflectiveOperationException {
        if (!isVirtual)
            return Executors.defaultThreadFactory();
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        Method factory = Class.forName("java.lang.Thread$Builder").getMethod("factory");
        return (ThreadFactory) factory.invoke(builder);
    }

    public static void main(String[] args) throws Exception {
        ThreadFactory factory = factory(args.length > 0);
        new Contexts().work();
        Thread[] threads = new Thread[3];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = factory.newThread(new Contexts()::work);
            threads[i].start();
        }
        for (Thread thread : threads) thread.join();
    }
}
