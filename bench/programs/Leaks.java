import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Leaks so many objects in one of several ways, and waits until its input ends. */
public class Leaks {
    static class Leak {
        final Object content;

        Leak(Object content) {
            this.content = content;
        }
    }

    static class Tangle { Object first, second, third; }

    static final ThreadLocal<Object> OF_THREAD = new ThreadLocal<>();
    static final Map<Integer, Object> LARGE = new HashMap<>();
    static final Leaks APP = new Leaks();

    final Map<Integer, Object> index = new HashMap<>();
    final Queue<Object> queue = new ConcurrentLinkedQueue<>();

    /** Returns what main keeps in a local variable. */
    static Object leak(String shape, int count) {
        List<Object> list = new ArrayList<>();
        Map<String, Object> map = new LinkedHashMap<>();
        Random random = new Random(1);
        for (int i = 0; i < count; i++) {
            Leak leak = new Leak(shape.equals("rows") ? new Object[random.nextInt(20)] : "n" + i);
            if (shape.equals("local") || shape.equals("rows"))
                list.add(leak);
            if (shape.equals("thread"))
                map.put("key" + i, leak);
            if (shape.equals("shared"))
                APP.index.put(i, leak);
            if (shape.equals("shared") && i % 2 == 0)
                APP.queue.add(leak);
            if (shape.equals("beside"))
                LARGE.put(i, leak.content);
            if (shape.equals("beside") && i % 25 == 0)
                APP.index.put(i, leak);
            if (shape.equals("tangle"))
                list.add(tangle(leak, list, random));
        }
        OF_THREAD.set(map);
        return list;
    }

    /** An irregular graph, as in a compiler: each part refers to earlier parts, in several ways. */
    static Object tangle(Leak leak, List<Object> earlier, Random random) {
        Tangle tangle = new Tangle();
        Object other = earlier.isEmpty() ? null : earlier.get(random.nextInt(earlier.size()));
        Object last = earlier.isEmpty() ? null : earlier.get(earlier.size() - 1);
        tangle.first = leak;
        tangle.second = random.nextBoolean() ? new Object[] {other} : new Leak(other);
        tangle.third = random.nextBoolean() ? new ArrayList<>(Arrays.asList(leak, last)) : last;
        return tangle;
    }

    public static void main(String[] args) throws Exception {
        Object kept = leak(args[0], Integer.parseInt(args[1]));
        System.gc();
        long live = Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
        System.out.println("ready " + live);
        System.in.read();
        System.out.println(kept != null);
    }
}
