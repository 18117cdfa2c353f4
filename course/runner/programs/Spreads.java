import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.util.function.LongConsumer;

/** Spreads COUNT MILLIS: uses so much CPU time in each of so many copies of one method. */
public class Spreads {
    public static class Copy implements LongConsumer {
        static volatile long sink;

        @Override
        public void accept(long nanos) {
            ThreadMXBean clock = ManagementFactory.getThreadMXBean();
            long until = clock.getCurrentThreadCpuTime() + nanos;
            while (clock.getCurrentThreadCpuTime() < until) {
                for (long i = 0; i < 2_000_000; i++) {
                    sink = i;
                }
            }
        }
    }

    public static void main(String[] unused) throws Exception {
        int[] n = Kit.numbers(Kit.arguments(), 0);
        LongConsumer[] copies = new LongConsumer[n[0]]; // keeps them all loaded
        for (int i = 0; i < copies.length; i++) {
            copies[i] = (LongConsumer) Kit.loadApart("Spreads$Copy").getConstructor().newInstance();
        }
        for (LongConsumer copy : copies) {
            copy.accept(n[1] * 1_000_000L);
        }
    }
}
