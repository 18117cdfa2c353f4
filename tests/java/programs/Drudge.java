import java.lang.management.ManagementFactory;
import java.util.concurrent.locks.LockSupport;

/**
 * Drudge collect: has the collector work for half a second of the process's CPU time.
 * Drudge overflow: overflows its stack again and again, for half a second of CPU time.
 * Drudge stall: has a collection wait for a loop with no safepoint, for about four seconds.
 * Drudge spin: prints "ready" once a thread runs in compiled code, and ends when stdin does.
 */
public class Drudge {
    static volatile long sink;
    static volatile int rounds;

    static void round() {
        for (int i = 0; i < 100_000; i++) sink++;
    }

    static void spin() {
        for (;; rounds++) round();
    }

    /** Under the Serial collector, the JIT gives these loops no safepoint. */
    static void churn(int times, int count) {
        long x = sink;
        for (int time = 0; time < times; time++) {
            for (int i = 0; i < count; i++) x = x * 31 + (x >>> 7);
        }
        sink = x;
    }

    static void stall() {
        for (int i = 0; i < 20_000; i++) churn(10, 100);
        long start = Splits.cpu();
        churn(50, 1_000_000);
        long times = 50 * 4_000_000_000L / (Splits.cpu() - start);
        Splits.start("collector", () -> {
            for (;; System.gc()) LockSupport.parkNanos(50_000_000);
        });
        churn((int) times, 1_000_000);
    }

    static long processTime() {
        return (
            (com.sun.management.OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
            .getProcessCpuTime();
    }

    public static void main(String[] args) throws Exception {
        if (args[0].equals("collect")) {
            Object[] kept = new Object[300_000];
            for (int i = 0; i < kept.length; i++) kept[i] = new Object();
            for (long end = processTime() + 500_000_000; processTime() < end;) System.gc();
            sink = kept.length;
        } else if (args[0].equals("overflow")) {
            for (long end = Splits.cpu() + 500_000_000; Splits.cpu() < end;) {
                try {
                    Upheaval.overflow(0);
                } catch (StackOverflowError e) {
                    rounds++;
                }
            }
        } else if (args[0].equals("stall")) {
            stall();
            Thread.sleep(200); // for the sampler to catch up
        } else {
            Splits.start("a spinner with a long name", Drudge::spin);
            while (rounds < 1000) Thread.sleep(10);
            System.out.print("ready\n");
            System.in.read();
        }
    }
}
