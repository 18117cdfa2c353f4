import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;

/** Its threads allocate a megabyte each. After "ready" they end, one in each millisecond. */
public class Leavers {
    static final int THREADS = 1000;
    static volatile Object sink;

    public static void main(String[] args) throws Exception {
        CountDownLatch allocated = new CountDownLatch(THREADS);
        Semaphore exits = new Semaphore(0);
        for (int i = 0; i < THREADS; i++) {
            Splits.start("leaver", () -> {
                sink = new byte[1_000_000];
                allocated.countDown();
                exits.acquireUninterruptibly();
            });
        }
        allocated.await();
        System.out.print("ready\n");
        for (int i = 0; i < THREADS; i++) {
            exits.release();
            LockSupport.parkNanos(1_000_000);
        }
        System.in.read();
    }
}
