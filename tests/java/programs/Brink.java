import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.util.concurrent.locks.LockSupport;

/**
 * Brink stack|heap: works with none of that left, and recovers. Then it calls marker 1000 times,
 * and keeps 1000 Kept.
 */
public class Brink {
    static class Kept { int written = 1; }

    static final Kept[] KEEP = new Kept[1000];
    static final byte[] CLASS = Forge.write("Edge", 1, null);
    static volatile Object sink;
    static Object[] ballast;
    static int left, calm;

    static Kept marker() {
        return new Kept();
    }

    /** On the way back up, each frame tries all that an agent may watch, until three succeed. */
    static void dive() throws InterruptedException {
        try {
            dive();
        } catch (StackOverflowError e) {
            left = 3;
        }
        try {
            if (left > 0) {
                sink = new int[2][2];
                synchronized (KEEP) {
                    KEEP.wait(1);
                }
                new Forge().define(CLASS);
                left--;
            }
        } catch (StackOverflowError e) {
            sink = null;
        }
    }

    static void fill() {
        for (int size = 1 << 16; size > 0; size /= 2) {
            try {
                while (true) {
                    Object[] link = new Object[size];
                    link[0] = ballast;
                    ballast = link;
                }
            } catch (OutOfMemoryError e) {
                sink = null;
            }
        }
    }

    /** First called when the heap is full. It needs none, so it must not fail. */
    static void keepCalm() {
        calm++;
    }

    /** Another thread's first call, of a method that has run before. */
    static void tick() {
        calm++;
    }

    static class Latecomer extends Thread {
        volatile boolean due;

        @Override
        public void run() {
            while (!due) {
                LockSupport.parkNanos(1_000_000);
            }
            tick();
            due = false;
            while (true) { // to end would free some heap
                LockSupport.parkNanos(1_000_000_000);
            }
        }
    }

    /** Prints "ready" with the heap full, and keeps it so until stdin ends. */
    static void starve() throws IOException {
        FileOutputStream out = new FileOutputStream(FileDescriptor.out);
        FileInputStream in = new FileInputStream(FileDescriptor.in);
        byte[] ready = "ready\n".getBytes("UTF-8");
        out.write(ready, 0, in.read(ready, 0, 0)); // linking these two takes heap
        Latecomer late = new Latecomer();
        late.setDaemon(true);
        late.start();
        while (late.getState() != Thread.State.TIMED_WAITING) {
            tick();
        }
        tick();
        LockSupport.parkNanos(1);
        fill();
        keepCalm();
        for (late.due = true; late.due;) {
            LockSupport.parkNanos(1_000_000);
        }
        out.write(ready, 0, ready.length);
        in.read(ready, 0, 1);
        ballast = null;
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("heap")) {
            starve();
        } else {
            new Forge().define(CLASS); // an overflow in a static initialiser would be for good
            dive();
        }
        for (int i = 0; i < KEEP.length; i++) {
            KEEP[i] = marker();
        }
        System.out.println("OK");
    }
}
