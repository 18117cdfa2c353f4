import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Waits in vain, first for a permit and then for a signal. */
public class Sample {
    public static void main(String[] args) throws InterruptedException {
        new Semaphore(0).tryAcquire(200, TimeUnit.MILLISECONDS);
        new CountDownLatch(1).await(300, TimeUnit.MILLISECONDS);
    }
}
