import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;

/**
 * Burns (NAME MILLIS)...: each thread uses so much CPU time, sleeps as long, and says its total.
 */
public class Burns {
    static final ThreadMXBean CLOCK = ManagementFactory.getThreadMXBean();

    static void burn(int millis, int depth) {
        if (depth > 0) {
            burn(millis, depth - 1);
            return;
        }
        while (CLOCK.getCurrentThreadCpuTime() < millis * 1000000L) {
            continue;
        }
        Kit.nap(millis);
    }

    static void left(int millis) {
        burn(millis, 2);
    }

    static void right(int millis) {
        burn(millis, 3);
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        for (int i = 0; i < args.length; i += 2) {
            int millis = Integer.parseInt(args[i + 1]);
            boolean isLeft = i % 4 == 0;
            long[] used = {0};
            Kit.run(args[i], () -> {
                if (isLeft) {
                    left(millis);
                } else {
                    right(millis);
                }
                used[0] = CLOCK.getCurrentThreadCpuTime();
            });
            System.out.println("Clock of " + args[i] + ": " + used[0] / 1000000);
        }
    }
}
