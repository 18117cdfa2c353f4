/** Drops one in 25 of its old objects: too few for a collector to think compacting worthwhile. */
public class Gaps {
    static class Item { long a, b, c, d; }

    static final Item[] KEPT = new Item[400_000];

    public static void main(String[] args) {
        for (int i = 0; i < KEPT.length; i++) {
            KEPT[i] = new Item();
        }
        System.gc();
        for (int i = 0; i < KEPT.length; i += 25) {
            KEPT[i] = null;
        }
    }
}
