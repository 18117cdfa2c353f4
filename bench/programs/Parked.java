import java.lang.reflect.Method;
import java.util.concurrent.CountDownLatch;

/** That many virtual threads, all alive at once. */
public class Parked {
    public static void main(String[] args) throws Exception {
        Thread[] threads = new Thread[Integer.parseInt(args[0])];
        CountDownLatch all = new CountDownLatch(threads.length);
        Runnable task = () -> {
            all.countDown();
            try {
                all.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        };
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        for (int i = 0; i < threads.length; i++) threads[i] = (Thread) start.invoke(null, task);
        for (Thread thread : threads) thread.join();
    }
}
