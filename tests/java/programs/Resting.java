import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Workers that wait for work in ways that no list of pools knows. The line "clog" on stdin adds
 * threads that wait at a full queue, and "deadlock" two that wait for each other.
 */
public class Resting {
    static final BlockingQueue<String> EMPTY = new ArrayBlockingQueue<>(1);
    static final BlockingQueue<String> FULL = new ArrayBlockingQueue<>(1);
    static final Semaphore WORK = new Semaphore(0);
    static final CountDownLatch BOTH_HOLD_ONE = new CountDownLatch(2);

    static void start(int threads, String name, Callable<?> task) {
        for (int i = 0; i < threads; i++) {
            Thread thread = new Thread(new FutureTask<>(task), name);
            thread.setDaemon(true);
            thread.start();
        }
    }

    static Object poll() throws InterruptedException {
        while (true) EMPTY.poll(50, TimeUnit.MILLISECONDS);
    }

    static Object send() throws InterruptedException {
        while (true) FULL.offer("message", 50, TimeUnit.MILLISECONDS);
    }

    static Object lock(Object first, Object second) throws InterruptedException {
        synchronized (first) {
            BOTH_HOLD_ONE.countDown();
            BOTH_HOLD_ONE.await();
            synchronized (second) {
                return second;
            }
        }
    }

    public static void main(String[] args) throws IOException {
        start(4, "taker", EMPTY::take);
        start(4, "poller", Resting::poll);
        start(4, "sleeper", () -> WORK.tryAcquire(1, TimeUnit.DAYS));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        int count = 0;
        for (String line; (line = in.readLine()) != null;) {
            if (line.equals("clog")) {
                start(4, "sender", Resting::send);
            } else {
                start(1, "<b>&amp;\"</b>", () -> lock(EMPTY, FULL));
                start(1, "plain", () -> lock(FULL, EMPTY));
            }
            System.out.print("done " + ++count + "\n");
        }
    }
}
