import java.util.Arrays;

/**
 * Runs another class's main, and then collects until a further collection would free nothing.
 * Arguments: that class and its arguments.
 */
public class Settled {
    public static void main(String[] args) throws Exception {
        Class.forName(args[0])
            .getMethod("main", String[].class)
            .invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
        for (int i = 0; i < 3; i++) {
            System.gc();
            Runtime.class.getMethod("runFinalization").invoke(Runtime.getRuntime());
        }
    }
}
