import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.Arrays;

/**
 * Calls the method quote in one of three ways. A call's length is never certain, so the program
 * measures it from inside and from outside, and prints both bounds.
 *
 * <p>Delays mix STUCK MILLIS: calls that never end, fast calls, and slow ones of at least MILLIS.
 * Delays spread MICROS...: a call of each length. Delays many COUNT: empty calls.
 */
public class Delays {
    static int calls;
    static long nanosInside;

    static void hang() throws InterruptedException {
        Thread.sleep(Long.MAX_VALUE);
    }

    static void hurry() throws InterruptedException {
        Thread.sleep(1);
    }

    static void dawdle(int millis) throws InterruptedException {
        Thread.sleep(millis);
    }

    static void stumble(int millis) throws InterruptedException {
        Thread.sleep(millis);
        throw new IllegalStateException("too late");
    }

    static void quote(String way, int length) {
        long began = System.nanoTime();
        try {
            if (way.equals("hang")) {
                hang();
            } else if (way.equals("hurry")) {
                hurry();
            } else if (way.equals("dawdle")) {
                dawdle(length);
            } else if (way.equals("stumble")) {
                stumble(length);
            } else {
                while (System.nanoTime() - began < 1000L * length) {
                }
            }
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        } finally {
            nanosInside = System.nanoTime() - began;
        }
    }

    static void quote() {}

    static void measure(String way, int length) {
        long began = System.nanoTime();
        try {
            quote(way, length);
        } catch (IllegalStateException e) {
            // as stumble must
        }
        long outside = System.nanoTime() - began;
        System.out.println(++calls + " " + way + ": " + nanosInside + " to " + outside + " ns");
    }

    /**
     * Makes ever longer calls until one is reported with two samples. The sampler has then begun a
     * whole round since this method was called.
     */
    static void repeatUntilSampled(String way, int millis) throws IOException {
        String wanted = " +([2-9]|\\d\\d+) samples in .*" + way + " < quote.*";
        for (; millis < 15_000; millis *= 2) {
            measure(way, millis);
            for (String line : Files.readAllLines(Paths.get("out.txt"))) {
                if (line.matches(wanted)) {
                    return;
                }
            }
        }
        System.out.println("ERROR: no slow call was reported with its samples in " + way);
        System.exit(1);
    }

    public static void main(String[] unused) throws IOException {
        String[] args = Kit.arguments();
        int[] n = Kit.numbers(args, 1);
        if (args[0].equals("mix")) {
            for (; calls < n[0]; calls++) {
                Kit.await(Kit.start("stuck", () -> quote("hang", 0)), Thread.State.TIMED_WAITING);
            }
            for (int i = 0; i < 10; i++) {
                measure("hurry", 0);
                measure("stumble", 0);
            }
            repeatUntilSampled("stumble", n[1]);
            repeatUntilSampled("dawdle", n[1]);
        } else if (args[0].equals("spread")) {
            Arrays.stream(n).forEach(micros -> measure("spin", micros));
        } else {
            for (int i = 0; i < n[0]; i++) {
                quote();
            }
        }
    }
}
