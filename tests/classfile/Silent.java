/** Hooks that do nothing, so that even the classes that boot the JVM can call them. */
public class Silent {
    public static void plain(String label) {}

    public static void first(Object object, String label) {}

    public static void first(int value, String label) {}

    public static void first(long value, String label) {}

    public static void first(float value, String label) {}

    public static void first(double value, String label) {}

    public static void initialised(Object object, String label) {}

    public static void second(String label, Object object) {}

    public static void third(int number, String label, Object object) {}

    public static void store(Object holder, int index, Object value, String label) {}
}
