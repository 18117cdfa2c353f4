import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/**
 * Workers that wait for work in ways that no list of pools knows. A line on stdin adds a fault:
 * "clog" is a full queue, "virtual" the same with virtual threads, "starve" a pool whose tasks wait
 * for later ones, "spin" a loop that calls twelve lambdas, and "deadlock" two threads that wait for
 * each other.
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

    /** By reflection, so that the class compiles for JDK 8. */
    static void startVirtual(int threads, Callable<?> task) throws ReflectiveOperationException {
        Method start = Thread.class.getMethod("startVirtualThread", Runnable.class);
        for (int i = 0; i < threads; i++) start.invoke(null, new FutureTask<>(task));
    }

    static Object poll() throws InterruptedException {
        while (true) EMPTY.poll(50, TimeUnit.MILLISECONDS);
    }

    static Object send() throws InterruptedException {
        while (true) FULL.offer("message", 50, TimeUnit.MILLISECONDS);
    }

    static Object doze() throws InterruptedException {
        while (true) WORK.tryAcquire(50, TimeUnit.MILLISECONDS);
    }

    static Object waitForHelp(ExecutorService pool, CountDownLatch allBusy) throws Exception {
        allBusy.countDown();
        allBusy.await();
        return pool.submit(() -> "help").get();
    }

    static void starve() {
        ExecutorService pool = Executors.newFixedThreadPool(4);
        CountDownLatch allBusy = new CountDownLatch(4);
        for (int i = 0; i < 4; i++) pool.submit(() -> waitForHelp(pool, allBusy));
    }

    static Object spin() {
        List<Object> cards = Arrays.asList(new Object[10_000]);
        Random random = new Random();
        // clang-format off
        Runnable[] steps = {
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
            () -> Collections.shuffle(cards, random),
        };
        // clang-format on
        while (true) {
            for (Runnable step : steps) step.run();
        }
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

    public static void main(String[] args) throws IOException, ReflectiveOperationException {
        start(4, "taker", EMPTY::take);
        start(4, "poller", Resting::poll);
        start(4, "sleeper", () -> {
            WORK.acquire();
            return WORK;
        });
        start(4, "dozer", Resting::doze);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        int count = 0;
        for (String line; (line = in.readLine()) != null;) {
            if (line.equals("clog")) {
                start(4, "sender", Resting::send);
            } else if (line.equals("virtual")) {
                startVirtual(4, Resting::send);
            } else if (line.equals("starve")) {
                starve();
            } else if (line.equals("spin")) {
                start(2, "spinner", Resting::spin);
            } else {
                start(1, "<b>&amp;\"</b>", () -> lock(EMPTY, FULL));
                start(1, "plain", () -> lock(FULL, EMPTY));
            }
            System.out.print("done " + ++count + "\n");
        }
    }
}
