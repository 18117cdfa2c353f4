/** What the probes call. */
public class Hook {
    public static void show(int value, String name) {
        print(label(name) + value, null);
    }

    public static void show(Object value, String name) {
        if (value == null || value instanceof String) {
            print(label(name) + value, null);
        } else {
            print(label(name) + value.getClass().getName(), value);
        }
    }

    private static String label(String name) {
        return Thread.currentThread().getName() + ": " + name + " = ";
    }

    /** Prints one line: the text, and then a field of the object, unless the object is null. */
    private static native void print(String text, Object object);
}
