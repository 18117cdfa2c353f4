import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;

/** Fills the heap in the way that its argument names. */
public class Hoards {
    static class Item { final byte[] data = new byte[1000]; }

    static class Cache { final Map<Integer, Item> items = new HashMap<>(); }

    static class Session { Item item; }

    static class Link {
        final byte[] data = new byte[100];
        Link next, previous;
    }

    static final ThreadLocal<Object> OF_THREAD = new ThreadLocal<>();
    static final Cache USERS = new Cache(), ORDERS = new Cache();
    static final Map<String, String> NAMES = new HashMap<>();
    static final List<String> COUNTRIES = new ArrayList<>();
    static final CountDownLatch NEVER = new CountDownLatch(1);
    static ExecutorService executor;
    static Object a, b, c, d, e, f, g, h, i, j, k, l;
    static volatile Object sink;

    static List<Item> items(int count) {
        List<Item> items = new ArrayList<>();
        while (items.size() < count) items.add(new Item());
        return items;
    }

    /** For tests/native/hoarder.c. */
    static long[] page() {
        return new long[10_000];
    }

    static void fill(Cache cache, int count) {
        for (int i = 0; i < count; i++) cache.items.put(1000 + i, new Item());
    }

    static void hold(Object object, CountDownLatch started) {
        try {
            started.countDown();
            NEVER.await();
            sink = object;
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
    }

    static Thread daemon(Runnable task) {
        Thread thread = new Thread(task);
        thread.setDaemon(true);
        return thread;
    }

    static void queueTasks() {
        executor = Executors.newFixedThreadPool(1, Hoards::daemon);
        executor.execute(() -> hold(null, new CountDownLatch(1)));
        for (Item item : items(20_000)) executor.execute(() -> sink = item);
    }

    static void startVirtualThreads() throws Exception {
        CountDownLatch started = new CountDownLatch(2000);
        for (int i = 0; i < 2000; i++) {
            Runnable task = () -> hold(items(10), started);
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        }
        started.await();
    }

    /** Each key is a string of its own. The values are few, and a list has them too. */
    static void shareValues() {
        for (int i = 0; i < 20_000; i++) COUNTRIES.add("country" + i);
        for (int i = 0; i < 200_000; i++) NAMES.put("name" + i, COUNTRIES.get(i % 20_000));
    }

    static void fillTwelveFields() throws Exception {
        for (char name = 'a'; name <= 'l'; name++) {
            Object[] objects = new Object[40_000];
            for (int at = 0; at < objects.length; at++) objects[at] = new Object();
            Hoards.class.getDeclaredField(String.valueOf(name)).set(null, objects);
        }
    }

    /** The shorter chain leads only to the sessions that have no item. */
    static void openSessions() {
        List<Session> all = new ArrayList<>(), empty = new ArrayList<>();
        for (Item item : items(20_000)) {
            Session full = new Session();
            full.item = item;
            all.add(full);
            all.add(new Session());
            empty.add(all.get(all.size() - 1));
        }
        a = c = empty;
        b = new Object[] {all};
    }

    static void linkBothWays() {
        Link last = new Link();
        a = last;
        for (int count = 1; count < 100_000; count++) {
            last.next = new Link();
            last.next.previous = last;
            last = last.next;
        }
        b = last;
    }

    static void shareAmongThree() {
        List<Item> items = items(20_000);
        a = items;
        b = new ArrayList<>(items);
        c = new ArrayList<>(items);
    }

    /** A worker holds 20 MB at times, and so changes the heap between two counts. */
    static void work() {
        for (int round = 0;; round++) {
            Object batch = round % 2 == 0 ? items(20_000) : null;
            LockSupport.parkNanos(60_000_000);
            sink = batch == null;
        }
    }

    static void useCache() {
        for (int round = 0;; round++) {
            for (int key = 0; key < 2000; key++) sink = USERS.items.get(key);
            LockSupport.parkNanos(round < 500 ? 1 : 2_000_000);
        }
    }

    public static void main(String[] args) throws Exception {
        Object local = args[0].equals("local") ? items(20_000) : null;
        if (args[0].equals("thread"))
            OF_THREAD.set(items(20_000));
        if (args[0].equals("wrappers"))
            fill(USERS, 20_000);
        if (args[0].equals("wrappers"))
            fill(ORDERS, 10_000);
        if (args[0].equals("executor"))
            queueTasks();
        if (args[0].equals("virtual"))
            startVirtualThreads();
        if (args[0].equals("values"))
            shareValues();
        if (args[0].equals("many"))
            fillTwelveFields();
        if (args[0].equals("busy")) {
            fill(USERS, 20_000);
            daemon(Hoards::useCache).start();
        }
        if (args[0].equals("sessions"))
            openSessions();
        if (args[0].equals("linked"))
            linkBothWays();
        if (args[0].equals("three"))
            shareAmongThree();
        if (args[0].equals("job")) {
            fillTwelveFields();
            l = new Object();
            daemon(Hoards::work).start();
        }
        System.out.println("ready");
        System.in.read();
        sink = local;
    }
}
