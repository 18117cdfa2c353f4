import java.io.IOException;
import java.util.concurrent.atomic.AtomicLong;

/** main returns while two threads call hit. At the end of stdin it prints how often they did. */
public class MainLeaves {
    static final AtomicLong HITS = new AtomicLong();
    static volatile boolean isOver;

    static void hit() {
        HITS.incrementAndGet();
    }

    static void work() {
        while (!isOver) {
            hit();
        }
    }

    static void supervise(Thread... workers) {
        try {
            System.in.read();
            isOver = true;
            for (Thread worker : workers) {
                worker.join();
            }
        } catch (IOException | InterruptedException e) {
            throw new AssertionError(e);
        }
        System.out.print("hits " + HITS + "\n");
    }

    public static void main(String[] args) {
        Thread first = new Thread(MainLeaves::work), second = new Thread(MainLeaves::work);
        first.start();
        second.start();
        new Thread(() -> supervise(first, second)).start();
        while (HITS.get() == 0) {
            Thread.yield();
        }
        System.out.print("ready\n");
    }
}
