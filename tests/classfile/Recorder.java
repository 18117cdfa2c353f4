import java.util.Map;
import java.util.TreeMap;

/** Hooks that count each label with the classes of its objects. Runs a main class, then prints. */
public class Recorder {
    private static final Map<String, Integer> counts = new TreeMap<>();

    public static void plain(String label) {
        counts.merge(label, 1, Integer::sum);
    }

    public static void first(Object object, String label) {
        plain(label + " " + type(object));
    }

    public static void first(int value, String label) {
        plain(label + " " + value);
    }

    public static void first(long value, String label) {
        plain(label + " " + value);
    }

    public static void first(float value, String label) {
        plain(label + " " + value);
    }

    public static void first(double value, String label) {
        plain(label + " " + value);
    }

    /** An object of Results.java also tells how far its constructors have got. */
    public static void initialised(Object object, String label) {
        first(object, type(object).startsWith("Results$") ? label + " " + object : label);
    }

    public static void second(String label, Object object) {
        first(object, label);
    }

    public static void third(int number, String label, Object object) {
        first(object, label);
    }

    public static void store(Object holder, int index, Object value, String label) {
        plain(label + " " + type(holder) + " " + index + " " + type(value));
    }

    private static String type(Object object) {
        return object == null ? "null" : object.getClass().getName().replaceAll("\\$\\$.*", "+");
    }

    public static void main(String[] mains) throws Exception {
        for (String name : mains) {
            Class.forName(name)
                .getMethod("main", String[].class)
                .invoke(null, (Object) new String[0]);
        }
        counts.forEach((label, count) -> System.out.println("count " + count + " " + label));
    }
}
