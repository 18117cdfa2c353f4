/**
 * Holds INDEX ITEMS LENGTH THREADS: the items lie in an array up to that index, and each thread
 * has one more in a local variable. Each item has a long[LENGTH] of its own, and shares another.
 */
public class Holds {
    static final long[] SHARED = new long[1000];
    static Object[] shelf;

    static class Item {
        final long[] own, shared = SHARED;

        Item(int length) {
            own = new long[length];
        }
    }

    static int hold(int length) {
        Item item = new Item(length);
        Kit.stay();
        return item.own.length;
    }

    public static void main(String[] args) {
        int[] n = Kit.numbers(args, 0);
        shelf = new Object[n[0] + 50];
        shelf[n[0] + 49] = "no item";
        for (int i = 0; i < n[1]; i++) {
            shelf[n[0] - i] = new Item(n[2]);
        }
        for (int i = 0; i < n[3]; i++) {
            Thread thread = Kit.start("holder", () -> hold(n[2]));
            System.out.println("Holder " + Kit.await(thread, Thread.State.TIMED_WAITING).getId());
        }
    }
}
