import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.nio.charset.StandardCharsets;
import java.util.function.LongUnaryOperator;

/**
 * Upheaval MILLIS ENDING, with itself as a Java agent: does all that takes code and stacks away
 * from under a profiler, in several threads at once, and then ends while they are busy.
 */
public class Upheaval {
    interface Chore {
        void run() throws Exception;
    }

    /** Is loaded by many loaders, and is redefined while it runs. */
    public static class Hot implements LongUnaryOperator {
        @Override
        public long applyAsLong(long count) {
            long sum = 0;
            for (long i = 0; i < count; i++) sum += step(i, 3);
            return sum;
        }

        static long step(long value, int depth) {
            return depth == 0 ? value + "edition A".hashCode() : step(value * 31, depth - 1);
        }
    }

    static class Loader extends ClassLoader {
        Class<?> define() {
            return defineClass(null, hotBytes, 0, hotBytes.length);
        }
    }

    static Instrumentation instrumentation;
    static byte[] hotBytes;
    static volatile long sink;
    static volatile Object garbage;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void loadAndDrop() throws Exception {
        Object hot = new Loader().define().getConstructor().newInstance();
        sink += ((LongUnaryOperator) hot).applyAsLong(sink % 8 == 0 ? 300_000 : 2_000);
    }

    static void redefine() throws Exception {
        for (String edition : new String[] {"edition B", "edition C"}) {
            byte[] bytes = new String(hotBytes, StandardCharsets.ISO_8859_1)
                               .replace("edition A", edition)
                               .getBytes(StandardCharsets.ISO_8859_1);
            instrumentation.redefineClasses(new ClassDefinition(Hot.class, bytes));
            Thread.sleep(30);
        }
    }

    static long overflow(long depth) {
        return overflow(depth + 1) + 1;
    }

    static void throwAndCollect() throws Exception {
        try {
            sink += overflow(0);
        } catch (StackOverflowError e) {
            for (int i = 0; i < 100; i++) garbage = new byte[100_000].clone();
        }
        System.gc();
        Thread.sleep(30);
    }

    static void briefThread(boolean virtual) throws Exception {
        Runnable work = () -> {
            for (int i = 0; i < 5; i++) {
                sink += new Hot().applyAsLong(10_000);
                Thread.yield();
            }
        };
        Busy.start("brief", virtual, work).join();
    }

    static void repeat(Chore chore) {
        Splits.start("chore", () -> {
            try {
                while (true) chore.run();
            } catch (Exception e) {
                e.printStackTrace();
                Runtime.getRuntime().halt(1);
            }
        });
    }

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Upheaval.class.getResourceAsStream("Upheaval$Hot.class")) {
            for (int next; (next = in.read()) >= 0;) bytes.write(next);
        }
        hotBytes = bytes.toByteArray();
        boolean hasVirtual = Double.parseDouble(System.getProperty("java.class.version")) >= 65;
        repeat(Upheaval::loadAndDrop);
        repeat(Upheaval::redefine);
        repeat(Upheaval::throwAndCollect);
        repeat(() -> sink += new Hot().applyAsLong(3_000_000));
        repeat(() -> briefThread(false));
        repeat(() -> briefThread(hasVirtual));
        System.out.print("ready\n");
        Thread.sleep(Long.parseLong(args[0]));
        if (args[1].equals("exit"))
            System.exit(0);
        if (args[1].equals("halt"))
            Runtime.getRuntime().halt(0);
    }
}
