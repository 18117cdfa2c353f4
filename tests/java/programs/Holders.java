import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Holds known numbers of objects in known ways, until its input ends. */
public class Holders {
    static class Item {}

    public static class Plugin {}

    interface Named {
        Object CONSTANT = new Object();
    }

    static class Base implements Named {
        static int count;
        Object inherited;
    }

    static class Derived extends Base implements Comparable<Derived> {
        Object other = "";

        @Override
        public int compareTo(Derived that) {
            return 0;
        }
    }

    static class Hop { Object[] onward; }

    static class PluginLoader extends ClassLoader {
        Object instantiate() throws Exception {
            String home = System.getProperty("java.class.path");
            byte[] bytes = Files.readAllBytes(Paths.get(home, "Holders$Plugin.class"));
            return defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static final Map<Integer, Item> MAP = new HashMap<>(), TREE = new TreeMap<>();
    static final List<Item> LIST = new LinkedList<>();
    static final List<Object> WEAK = new ArrayList<>();
    static final ThreadLocal<Object> PIN = new ThreadLocal<>();
    static final Derived DERIVED = new Derived();
    static SoftReference<Item[]> soft;
    static Hop hops;

    static Item[] items(int count) {
        Item[] all = new Item[count];
        for (int i = 0; i < count; i++) all[i] = new Item();
        return all;
    }

    static void fill() throws Exception {
        for (int i = 0; i < 50_000; i++) {
            MAP.put(i * 7919, new Item());
            WEAK.add(new WeakReference<>(MAP.get(i * 7919)));
        }
        for (int i = 0; i < 40_000; i++) LIST.add(new Item());
        for (int i = 0; i < 3000; i++) TREE.put(i, new Item());
        for (int i = 0; i < 2000; i++) {
            Hop hop = new Hop();
            hop.onward = new Object[] {hops, new Item()};
            hops = hop;
        }
        DERIVED.inherited = items(100);
        soft = new SoftReference<>(items(20));
        PIN.set(new PluginLoader().instantiate());
        new PluginLoader().instantiate(); // and this one is garbage
    }

    public static void main(String[] args) throws Exception {
        fill();
        Item[] local = items(5);
        System.out.println("ready");
        while (System.in.read() >= 0) local[0].hashCode();
    }
}
