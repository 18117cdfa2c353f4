import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntSupplier;

/**
 * Prints what an agent that rewrites classes must not change. Calls: Shape.sides and Shape.of 5
 * each; one lambda body 5; HashMap.getOrDefault and String.regionMatches(boolean, ...) as many as
 * the argument says, more than without one.
 */
public class Manners {
    interface Shape {
        default int sides() {
            return 4;
        }

        static Shape of() {
            return new Shape() {};
        }
    }

    static class Quiet {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {}
    }

    static int dive(int depth) {
        return dive(depth + 1) + 1;
    }

    static void overflow() {
        try {
            dive(0);
        } catch (StackOverflowError e) {
            System.out.println("overflow in " + e.getStackTrace()[0]);
        }
    }

    /** An object with a finalizer would need a second collection. */
    static void collectQuiet() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        PhantomReference<Object> reference = new PhantomReference<>(new Quiet(), queue);
        System.gc();
        System.out.println("collected at once: " + (queue.remove(20_000) == reference));
    }

    public static void main(String[] args) throws InterruptedException {
        for (int i = 0; i < 5; i++) {
            IntSupplier sides = () -> Shape.of().sides();
            System.out.println(sides.getAsInt());
        }
        Map<String, String> map = new HashMap<>();
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            map.getOrDefault("a", "b").regionMatches(true, 0, "B", 0, 1);
        }
        try {
            new HashMap<String, String>(-1);
        } catch (IllegalArgumentException e) {
            e.printStackTrace(System.out);
        }
        for (int i = 0; i < 20; i++) {
            overflow();
        }
        collectQuiet();
    }
}
