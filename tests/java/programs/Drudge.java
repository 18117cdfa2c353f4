import java.lang.management.ManagementFactory;

/**
 * Drudge collect: has the collector work for half a second of the process's CPU time.
 * Drudge overflow: overflows its stack again and again, for half a second of CPU time.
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
        } else {
            Splits.start("a spinner with a long name", Drudge::spin);
            while (rounds < 1000) Thread.sleep(10);
            System.out.print("ready\n");
            System.in.read();
        }
    }
}
