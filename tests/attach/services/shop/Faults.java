package shop;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Five faults that a request can ask for. A comment marks the line that triage must name. */
public class Faults {
    static final Object LEDGER = new Object(), STOCK = new Object(), TILL = new Object();
    static final Semaphore CONNECTIONS = new Semaphore(1);
    static final AtomicInteger TRANSFERS = new AtomicInteger();
    static final CountDownLatch BOTH_HOLD_ONE = new CountDownLatch(2);
    static volatile Object sink;

    /** The JIT gives some of a loop's instructions to the return, so the two share a line. */
    static long price() {
        long hash = ~System.nanoTime();
        // clang-format off
        while (hash >>> 44 != 0) hash = hash * 6364136223846793005L + 1; return hash; // loop
        // clang-format on
    }

    static void audit() throws InterruptedException {
        synchronized (LEDGER) { // monitor
            Thread.sleep(5);
        }
    }

    static void query() throws InterruptedException {
        CONNECTIONS.acquire(); // semaphore
        Thread.sleep(5);
        CONNECTIONS.release();
    }

    static void render() {
        for (int i = 0; i < 2000; i++) sink = new long[100]; // garbage
    }

    static void transfer(Object from, Object to) throws InterruptedException {
        synchronized (from) {
            BOTH_HOLD_ONE.countDown();
            BOTH_HOLD_ONE.await();
            synchronized (to) { // deadlock
                sink = to;
            }
        }
    }

    /** No fault, but triage runs parkers from then on. By reflection, to compile for JDK 11. */
    static void useVirtualThread() {
        try {
            Runnable task = Thread::yield;
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException(e);
        }
    }

    public static void serve(String fault) {
        try {
            if (fault.equals("loop"))
                price();
            if (fault.equals("monitor"))
                audit();
            if (fault.equals("semaphore"))
                query();
            if (fault.equals("garbage"))
                render();
            if (fault.equals("virtual"))
                useVirtualThread();
            int turn = fault.equals("deadlock") ? TRANSFERS.incrementAndGet() : 0;
            if (turn == 1)
                transfer(STOCK, TILL);
            if (turn == 2)
                transfer(TILL, STOCK);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
