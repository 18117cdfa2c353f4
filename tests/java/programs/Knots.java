import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** A deadlock of three, a bystander, twelve idlers, and two threads that fight for two locks. */
public class Knots {
    static class Ledger {}

    static class Audit {}

    static final CountDownLatch ALL_HOLD = new CountDownLatch(3), NEVER = new CountDownLatch(1);
    static final ReentrantLock LOCK = new ReentrantLock();
    static final Object LEDGER = new Ledger(), AUDIT = new Audit(), BALL = new Object(),
                        BAT = new Object();
    static ThreadFactory factory = Thread::new;
    static volatile long hits;

    static void await(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void holding(Object monitor, Runnable then) {
        synchronized (monitor) {
            then.run();
        }
    }

    static void meet(Runnable then) {
        ALL_HOLD.countDown();
        while (ALL_HOLD.getCount() > 0) LockSupport.parkNanos(1_000_000);
        then.run();
    }

    static Thread start(String name, Runnable job) {
        Thread thread = factory.newThread(job);
        thread.setName(name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static void until(Thread.State state, Thread thread) throws InterruptedException {
        while (thread.getState() != state) Thread.sleep(1);
    }

    /** Threads that link their lambdas at the same time can block in the class loader too. */
    static void untilBlockedInHolding(Thread thread) throws InterruptedException {
        do {
            until(Thread.State.BLOCKED, thread);
        } while (!thread.getStackTrace()[0].getMethodName().equals("holding"));
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 2; i++) {
            start("player", () -> {
                for (;;) holding(BALL, () -> holding(BAT, () -> hits++));
            });
        }
        if (args.length > 0) {
            System.setProperty("jdk.virtualThreadScheduler.parallelism", "8");
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            factory = (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                          .getMethod("factory")
                          .invoke(builder);
        }
        for (int i = 0; i < 12; i++)
            until(Thread.State.WAITING, start("idler " + i, () -> await(NEVER)));
        Thread a =
            start("a", () -> holding(LEDGER, () -> meet(() -> holding(AUDIT, Thread::yield))));
        Thread b = start("b", () -> holding(AUDIT, () -> meet(LOCK::lock)));
        Thread c = start("c", () -> {
            LOCK.lock();
            meet(() -> holding(LEDGER, Thread::yield));
        });
        until(Thread.State.WAITING, b); // so all three have met
        untilBlockedInHolding(a);
        untilBlockedInHolding(c);
        until(Thread.State.WAITING, start("bystander", LOCK::lock));
        System.out.println("ready");
        System.in.read();
    }
}
