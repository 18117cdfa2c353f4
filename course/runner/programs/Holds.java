import java.lang.ref.WeakReference;

/**
 * Holds chain STEP...: one item, wrapped for each step in a box, or in an array at that index.
 * Holds many ITEMS LENGTH: each item has a long[LENGTH] of its own. All share one array with the
 * class, and a chain of three boxes with each other only. One more item is garbage.
 * Holds ways SHORT LONG: one item behind chains of so many boxes, and behind weak references.
 */
public class Holds {
    static final long[] SHARED = new long[1000];
    static Object first, second, third, fourth, fifth;

    static class Item {
        final long[] own, shared = SHARED;
        Object common;

        Item(int length) {
            own = new long[length];
        }
    }

    static class Box {
        final Object content;

        Box(Object content) {
            this.content = content;
        }
    }

    static class Entry extends WeakReference<Object> {
        Entry(Object content) {
            super(content);
        }
    }

    static Object boxed(Object content, int times) {
        for (int i = 0; i < times; i++) {
            content = new Box(content);
        }
        return content;
    }

    static Object inArray(Object content, int index) {
        Object[] array = new Object[index + 50];
        array[index] = content;
        return array;
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        if (args[0].equals("chain")) {
            first = new Item(0);
            for (int i = 1; i < args.length; i++) {
                first = args[i].equals("box") ? new Box(first)
                                              : inArray(first, Integer.parseInt(args[i]));
            }
            return;
        }
        int[] n = Kit.numbers(args, 1);
        if (args[0].equals("many")) {
            Object[] shelf = new Object[2 * n[0]];
            Object common = boxed(null, 3);
            for (int i = 0; i < n[0]; i++) {
                Item item = new Item(n[1]);
                item.common = common;
                shelf[i] = shelf[n[0] + i] = item;
            }
            first = new Item(n[1]);
            first = shelf;
            return;
        }
        Item item = new Item(0);
        first = boxed(item, n[1]);
        second = new WeakReference<>(item);
        third = boxed(item, n[0]);
        fourth = new Entry(item);
        fifth = boxed(item, n[0] + 1);
    }
}
