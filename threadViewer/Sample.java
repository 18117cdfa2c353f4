import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Two jobs never finish, and the program gives up on them. */
public class Sample {
    static class Ledger {}

    static final Ledger LEDGER = new Ledger();
    static final ReentrantLock AUDIT = new ReentrantLock();
    static final CountDownLatch BOTH_BEGUN = new CountDownLatch(2);

    static void meet() {
        for (BOTH_BEGUN.countDown(); BOTH_BEGUN.getCount() > 0;) Thread.yield();
    }

    static void post() {
        synchronized (LEDGER) {
            meet();
            AUDIT.lock();
        }
    }

    static void audit() {
        AUDIT.lock();
        meet();
        synchronized (LEDGER) {
            AUDIT.unlock();
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread posting = new Thread(Sample::post, "job posting");
        Thread auditing = new Thread(Sample::audit, "job auditing");
        posting.start();
        auditing.start();
        while (posting.getState() != Thread.State.WAITING
            || auditing.getState() != Thread.State.BLOCKED)
            Thread.sleep(10);
        System.out.println("The jobs are stuck");
        System.exit(0);
    }
}
