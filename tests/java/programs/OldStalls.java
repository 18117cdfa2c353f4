/** Has a deadlock, a block and two waits when it is ready. A line of input ends some of them. */
public class OldStalls {
    static class Ledger {}

    static class Audit {}

    static class Gate {}

    static class Bell {}

    static class Unowned {}

    static final java.util.concurrent.CountDownLatch BOTH_HOLD =
        new java.util.concurrent.CountDownLatch(2);

    static void take(Object first, Object second) {
        synchronized (first) {
            BOTH_HOLD.countDown();
            while (BOTH_HOLD.getCount() > 0) Thread.yield();
            synchronized (second) {
                Thread.yield();
            }
        }
    }

    static void listen(Object bell) {
        synchronized (bell) {
            try {
                bell.wait();
            } catch (InterruptedException e) {
                return;
            }
        }
    }

    static Thread start(String name, Runnable job) {
        Thread thread = new Thread(job, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    static Thread until(Thread.State state, Thread thread) {
        while (thread.getState() != state) Thread.yield();
        return thread;
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Object[] bells = new Object[5000];
            for (int i = 0; i < bells.length; i++) {
                Thread.currentThread().interrupt(); // so that the wait ends at once
                listen(bells[i] = new Bell());
            }
            java.util.Arrays.fill(bells, null);
            System.gc();
            System.out.println("ready");
            System.in.read();
            return;
        }
        Object ledger = new Ledger(), audit = new Audit(), gate = new Gate(), bell = new Bell();
        Thread posting = start("posting", () -> take(ledger, audit));
        until(Thread.State.BLOCKED, start("auditing", () -> take(audit, ledger)));
        until(Thread.State.BLOCKED, posting);
        Thread first = until(Thread.State.WAITING, start("first", () -> listen(bell)));
        until(Thread.State.WAITING, start("second", () -> listen(bell)));
        Thread visitor;
        synchronized (gate) {
            visitor = until(Thread.State.BLOCKED, start("visitor", () -> take(gate, gate)));
            System.out.println("ready");
            System.in.read();
        }
        visitor.join();
        synchronized (bell) {
            bell.notify();
        }
        first.join();
        until(Thread.State.BLOCKED, start("late", () -> take(ledger, ledger)));
        try {
            new Unowned().wait();
        } catch (IllegalMonitorStateException e) {
            Thread.sleep(100); // a thread is BLOCKED a moment before its event
            System.out.println("done 1");
        }
        while (System.in.read() >= 0) Thread.yield();
    }
}
