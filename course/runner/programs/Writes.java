import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/**
 * Writes (THREAD GAUGE HELD METHOD VALUE)...: one step after another, a thread calls `set` or `put`
 * on a gauge, and holds the monitors of the gauges whose letters are in HELD. A gauge is a letter,
 * and all the threads have the same name.
 */
public class Writes {
    static class Gauge {
        static int latest;
        int levels, level;

        void set(int value) {
            level = latest = value;
            levels++;
        }

        void put(int value) {
            level = latest = value;
        }
    }

    static void holding(Gauge[] gauges, String letters, Runnable task) {
        if (letters.isEmpty()) {
            task.run();
            return;
        }
        synchronized (gauges[letters.charAt(0) - 'a']) {
            holding(gauges, letters.substring(1), task);
        }
    }

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        Gauge[] gauges = new Gauge[26];
        for (int i = 0; i < gauges.length; i++) {
            gauges[i] = new Gauge();
        }
        Map<String, ExecutorService> threads = new HashMap<>();
        for (int i = 0; i < args.length; i += 5) {
            Gauge gauge = gauges[args[i + 1].charAt(0) - 'a'];
            String held = args[i + 2].replace("-", "");
            int value = Integer.parseInt(args[i + 4]);
            Runnable write = args[i + 3].equals("set") ? ()
                -> gauge.set(value)
                : () -> gauge.put(value);
            ExecutorService thread = threads.computeIfAbsent(
                args[i], key -> Executors.newSingleThreadExecutor(task -> new Thread(task, "w")));
            thread.submit(() -> holding(gauges, held, write)).get();
        }
        threads.values().forEach(ExecutorService::shutdown);
    }
}
