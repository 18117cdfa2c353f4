import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Burns MILLIS DEPTH NAME...: one thread after another uses so much CPU time, in `spin` and `whirl`
 * by turns, below so many frames of `down`. It does that through each of two methods named `work`,
 * and then sleeps.
 */
public class Burns extends Thread {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();
    static volatile long sink;
    static int millis, depth;

    final boolean spins;
    long used;

    Burns(String name, boolean spins) {
        super(name);
        this.spins = spins;
    }

    /** Long enough to outweigh a reading of the clock, which is slow on some systems. */
    static void spin() {
        for (long i = 0; i < 2_000_000; i++) {
            sink = i;
        }
    }

    static void whirl() {
        for (long i = 0; i < 2_000_000; i++) {
            sink = i;
        }
    }

    void down(int left, long untilNanos) {
        if (left > 1) {
            down(left - 1, untilNanos);
        }
        while (left == 1 && CLOCK.getCurrentThreadCpuTime() < untilNanos) {
            if (spins) {
                spin();
            } else {
                whirl();
            }
        }
    }

    void work() {
        down(depth, millis * 500_000L);
    }

    void work(long untilNanos) {
        down(depth, untilNanos);
    }

    @Override
    public void run() {
        work();
        work(millis * 1_000_000L);
        Kit.nap(millis / 2);
        used = CLOCK.getCurrentThreadCpuTime();
    }

    public static void main(String[] unused) throws InterruptedException {
        String[] args = Kit.arguments();
        millis = Integer.parseInt(args[0]);
        depth = Integer.parseInt(args[1]);
        for (int i = 2; i < args.length; i++) {
            Burns thread = new Burns(args[i], i % 2 == 0);
            thread.start();
            thread.join();
            System.out.println("Clock of " + args[i] + ": " + thread.used / 1000000);
        }
    }
}
