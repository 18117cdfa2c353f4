import java.lang.ref.WeakReference;
import java.util.function.Supplier;

/** One site of each kind, and what a program could notice of a careless probe. */
public class Sites {
    static Object shared;
    Object field;
    long number;

    class Inner {
        Object own = field; // this$0 is stored before super(), and `own` after it
    }

    static void stores(Sites holder, Object[] array) {
        shared = "text";
        holder.field = array;
        holder.number = 1;
        array[2] = holder;
    }

    static Object arrays() {
        int[] numbers = new int[1];
        Object names = new String[1];
        Object rows = new long[1][];
        Object cube = new byte[1][2][];
        return numbers.clone();
    }

    static Object nested(boolean flag) {
        return new StringBuilder(new String(flag ? "a" : "b"));
    }

    static Supplier<Object> lambda(Object captured) {
        return () -> captured;
    }

    static void printFailure(Runnable action) {
        try {
            action.run();
        } catch (RuntimeException e) {
            System.out.println(e + " " + e.getStackTrace()[0] + " " + e.getStackTrace()[1]);
        }
    }

    static boolean storedObjectsDie() {
        Object[] array = {new Object()};
        WeakReference<Object> holder = new WeakReference<>(array);
        WeakReference<Object> value = new WeakReference<>(array[0]);
        array = null;
        System.gc();
        return holder.get() == null && value.get() == null;
    }

    public static void main(String[] args) {
        Sites sites = new Sites();
        stores(sites, new Object[3]);
        sites.new Inner();
        arrays();
        nested(true);
        lambda(sites);

        Sites[] none = {null};
        Object[][] rows = {null};
        printFailure(() -> none[0].field = "x");
        printFailure(() -> rows[0][1] = "x");
        printFailure(() -> none[1] = null);
        System.out.println("stored objects die: " + storedObjectsDie());
    }
}
