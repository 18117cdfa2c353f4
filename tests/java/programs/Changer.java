import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A Java agent and its program, which changes a class and calls it 240 times. */
public class Changer {
    public static class Target {
        static int calls;

        public static void call() {
            calls++;
        }
    }

    static Instrumentation instrumentation;

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static class Loader extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    /** Calls a method at once after each change of its class. */
    static void alternate(byte[] bytes) throws Exception {
        for (int i = 0; i < 10; i++) {
            Target.call();
            instrumentation.retransformClasses(Target.class);
            Target.call();
            instrumentation.redefineClasses(new ClassDefinition(Target.class, bytes));
            Target.call();
            try {
                instrumentation.redefineClasses(new ClassDefinition(Target.class, new byte[20]));
            } catch (ClassFormatError refused) {
                Target.call();
            }
        }
    }

    /**
     * Prepares a class while another thread redefines it, and then calls it once. A
     * retransformation would not do: even without an agent, HotSpot fails one now and then if the
     * class is being linked.
     */
    static void race(byte[] bytes) throws Exception {
        ExecutorService other = Executors.newSingleThreadExecutor();
        for (int i = 0; i < 200; i++) {
            Class<?> copy = new Loader().define(bytes);
            Future<?> change = other.submit(() -> {
                instrumentation.redefineClasses(new ClassDefinition(copy, bytes));
                return null;
            });
            for (long end = System.nanoTime() + i % 50 * 4000; System.nanoTime() < end;) {
                // each round meets the other thread at another moment
            }
            Method call = copy.getMethod("call");
            change.get();
            call.invoke(null);
        }
        other.shutdown();
    }

    public static void main(String[] args) throws Exception {
        byte[] bytes = Files.readAllBytes(
            Paths.get(Changer.class.getResource("Changer$Target.class").toURI()));
        alternate(bytes);
        race(bytes);
    }
}
