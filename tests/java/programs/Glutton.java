/** Deadlocked threads, and daemons that make garbage until the process is gone. */
public class Glutton {
    static class Kept { int written = 1; }

    static final Kept[] KEEP = new Kept[1000];
    static volatile boolean isEnding;
    static volatile Object sink;

    static Kept marker() {
        return new Kept();
    }

    static void start(Runnable work) {
        Thread thread = new Thread(work);
        thread.setDaemon(true);
        thread.start();
    }

    static void nap() {
        java.util.concurrent.locks.LockSupport.parkNanos(100_000_000);
    }

    static void lock(Object first, Object second) {
        synchronized (first) {
            while (sink == null) {
                nap();
            }
            synchronized (second) {
                sink = second;
            }
        }
    }

    static void gorge() {
        while (!isEnding) {
            nap();
        }
        while (true) {
            sink = new byte[2000];
        }
    }

    public static void main(String[] args) throws Exception {
        Object left = new Object(), right = new Object();
        start(() -> lock(left, right));
        start(() -> lock(right, left));
        for (int i = 0; i < 4; i++) {
            start(Glutton::gorge);
        }
        Thread.sleep(300);
        sink = KEEP;
        Thread.sleep(300);
        System.out.print("ready\n");
        System.in.read();
        for (int i = 0; i < KEEP.length; i++) {
            KEEP[i] = marker();
        }
        isEnding = true;
    }
}
