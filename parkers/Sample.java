import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.ReentrantLock;

/** Eight workers are no faster than one. */
public class Sample {
    static final ReentrantLock PRICES = new ReentrantLock();

    static Void quote() throws InterruptedException {
        PRICES.lock();
        try {
            Thread.sleep(2); // a slow call, with the lock held
        } finally {
            PRICES.unlock();
        }
        return null;
    }

    public static void main(String[] args) {
        ExecutorService pool = Executors.newFixedThreadPool(8);
        for (int i = 0; i < 100; i++) pool.submit(Sample::quote);
        pool.shutdown();
        System.out.println("100 quotes asked for");
    }
}
