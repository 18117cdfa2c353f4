import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Gives every agent something certain to see. For each line of stdin, four threads call marker 1000
 * times in all, a thread blocks on Gate once, a direct buffer is kept, and the heap is collected.
 * 1000 Kept are then live.
 */
public class Workout {
    static class Kept { int written = 1; }

    static class Gate {}

    /** For a debugger to redefine. */
    static class Edition {
        static String name() {
            return "first edition";
        }
    }

    static final Kept[] KEEP = new Kept[1000];
    static final Gate GATE = new Gate();
    static final List<ByteBuffer> BUFFERS = new ArrayList<>();
    static volatile boolean atGate;

    static Kept marker() {
        return new Kept();
    }

    static void mark() throws InterruptedException {
        Thread[] threads = new Thread[4];
        for (int t = 0; t < threads.length; t++) {
            int first = t;
            threads[t] = new Thread(() -> {
                for (int i = first; i < KEEP.length; i += threads.length) {
                    KEEP[i] = marker();
                }
            });
            threads[t].start();
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void contend() throws InterruptedException {
        Thread late = new Thread(() -> {
            atGate = true;
            synchronized (GATE) {
                atGate = false;
            }
        });
        synchronized (GATE) {
            late.start();
            while (!atGate || late.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
        }
        late.join();
    }

    public static void main(String[] args) throws Exception {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print(Edition.name().concat(" ready\n"));
        for (int round = 1; in.readLine() != null; round++) {
            mark();
            contend();
            BUFFERS.add(ByteBuffer.allocateDirect(4096));
            System.gc();
            System.out.print(Edition.name() + " done " + round + "\n");
        }
    }
}
