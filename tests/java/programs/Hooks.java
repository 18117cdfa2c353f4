import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/** Classes for minst's hook=, good and bad. */
public class Hooks {
    /** Counts with the JDK's and the program's own code, and prints the counts at exit. */
    public static class Counting implements BiConsumer<String, String> {
        final Map<String, Integer> counts = new ConcurrentHashMap<>();

        public Counting() {
            Runtime.getRuntime().addShutdownHook(new Thread(() -> {
                counts.forEach((name, count) -> System.out.print(name + " " + count + "\n"));
            }));
            counts.merge("warm", Crowd.hit(), Counting::sum);
        }

        static Integer sum(Integer a, Integer b) {
            return a + b;
        }

        @Override
        public void accept(String className, String methodName) {
            counts.merge(className + "." + methodName, Crowd.hit(), Counting::sum);
        }
    }

    public static class Throwing implements BiConsumer<String, String> {
        @Override
        public void accept(String className, String methodName) {
            throw new IllegalStateException("oops");
        }
    }

    public static class Failing extends Throwing {
        public Failing() {
            throw new IllegalStateException("not today");
        }
    }

    static class Private extends Throwing {}
}
