import java.lang.ref.WeakReference;

/**
 * Collects TEXT (ITEMS,EXTRAS)...: for each pair keeps so many objects of two classes, collects,
 * and waits for a line with the text, unless that is "-". A plugin is dropped after the first
 * pause.
 */
public class Collects {
    static class Item {}

    static class Extra {}

    static class Plugin {}

    static Object[] kept;
    static Class<?> plugin;

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        System.out.println("The limit is " + Runtime.getRuntime().maxMemory());
        plugin = Kit.loadApart("Collects$Plugin");
        WeakReference<Object> seen = new WeakReference<>(plugin);
        for (int pause = 1; pause < args.length; pause++) {
            int[] counts = Kit.numbers(args[pause].split(","), 0);
            kept = new Object[counts[0] + counts[1]];
            for (int i = 0; i < kept.length; i++) {
                kept[i] = i < counts[0] ? new Item() : new Extra();
            }
            System.gc();
            if (!args[0].equals("-")) {
                Kit.awaitLines(args[0], pause);
            }
            plugin = null;
        }
        if (!args[0].equals("-")) { // or the agent may be printing
            System.out.println(
                "The plugin is " + (seen.get() == null ? "unloaded" : "still loaded"));
        }
    }
}
