import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;

/**
 * Fields that retain objects in many ways. A line of input names fields of this class. The program
 * clears them, and prints how many bytes a collection then frees.
 */
public class Retainers {
    public static class Plugin { public static final long[] TABLE = new long[50_000]; }

    static class Base { Object inherited = new byte[1000]; }

    static class Derived extends Base {}

    static class Ring { Ring self = this, next; }

    static final Retainers APP = new Retainers();
    static final List<Object> OTHERS = new ArrayList<>();
    static Object plugin, rows, ring, list, alsoLocal, nothing;
    static int primitive;

    Map<Integer, Object> index = new HashMap<>();
    Map<String, List<Object>> history = new HashMap<>();

    /** Every cart is in both maps. */
    void fill() {
        List<Object> all = new ArrayList<>();
        history.put("all", all);
        for (int i = 0; i < 5000; i++) {
            List<Object> cart = new ArrayList<>();
            for (int j = 0; j < 10; j++) {
                Map<String, Object> line = new LinkedHashMap<>();
                line.put("sku", "sku-" + i + "-" + j);
                line.put("count", 1000 + j);
                cart.add(line);
            }
            index.put(1000 + i, cart);
            all.add(cart);
        }
    }

    static void fillOthers() throws Exception {
        URL home = Retainers.class.getProtectionDomain().getCodeSource().getLocation();
        plugin =
            Class.forName("Retainers$Plugin", true, new URLClassLoader(new URL[] {home}, null));
        Object[][] jagged = new Object[6000][];
        for (int i = 0; i < jagged.length; i++) jagged[i] = new Object[i % 23];
        for (int i = 0; i < jagged.length; i += 3) OTHERS.add(jagged[i]);
        for (int i = 1; i < jagged.length; i += 3) OTHERS.add(new WeakReference<>(jagged[i]));
        rows = jagged;
        Ring first = new Ring(), last = first;
        for (int i = 1; i < 9000; i++) last = last.next = new Ring();
        ring = last.next = first;
        List<Object> strings = new LinkedList<>();
        for (int i = 0; i < 3000; i++) strings.add(i % 2 == 0 ? "shared" : "own" + i);
        list = strings;
        for (int i = 0; i < 30; i++) OTHERS.add(i < 10 ? new Derived() : new Base());
        OTHERS.add(new SoftReference<>(new byte[2_000_000]));
        alsoLocal = new byte[100_000];
    }

    /** Finalizers and cleaners free a little more after a collection, so wait for those. */
    static long used() throws InterruptedException {
        for (long before = 0, same = 0;; Thread.sleep(5)) {
            System.gc();
            long now = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            same = now == before ? same + 1 : 0;
            if (same == 2)
                return now;
            before = now;
        }
    }

    static long clear(String[] names) throws Exception {
        Field[] fields = new Field[names.length];
        for (int i = 0; i < names.length; i++) {
            fields[i] = Retainers.class.getDeclaredField(names[i]);
            fields[i].set(APP, fields[i].get(APP)); // reflection makes its objects now
        }
        long before = used();
        for (Field field : fields) field.set(APP, null);
        return before - used();
    }

    public static void main(String[] args) throws Exception {
        APP.fill();
        fillOthers();
        Object local = alsoLocal;
        clear(new String[] {"nothing"}); // the first call makes objects of its own
        System.out.println("ready");
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in));
        int done = 0;
        for (String line; (line = lines.readLine()) != null;)
            System.out.println("freed " + clear(line.split(" ")) + "\ndone " + ++done);
        System.out.println(local.getClass());
    }
}
