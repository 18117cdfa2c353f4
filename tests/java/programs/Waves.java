/**
 * Four threads each allocate 30 waves of 5,000 items, and keep all, every second one or none, by
 * turns. A wave is dropped nine waves later, so its batches have grown old by then.
 */
public class Waves {
    static class Item {}

    static final Item[][][] KEPT = new Item[4][9][];

    static void work(Item[][] kept) {
        for (int wave = 0; wave < 30; wave++) {
            Item[] items = new Item[5000];
            kept[wave % kept.length] = items;
            for (int i = 0; i < items.length; i++) {
                items[i] = new Item();
            }
            for (int i = 0; wave % 3 > 0 && i < items.length; i += wave % 3) {
                items[i] = null;
            }
            if (wave % 4 == 0) {
                System.gc();
            }
        }
    }

    public static void main(String[] args) {
        for (Item[][] kept : KEPT) {
            new Thread(() -> work(kept)).start();
        }
    }
}
