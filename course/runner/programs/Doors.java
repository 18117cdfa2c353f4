import java.lang.ref.WeakReference;

/** Doors MADE CLOSED GATES HOUSES: makes doors in four places, and closes some of them. */
public class Doors {
    static class Door {
        Door() {
            this(1);
        }

        Door(int width) {}

        void close() {}

        void close(boolean isPretence) {}
    }

    static class Gate extends Door {}

    static class House {
        final Door door = new Door(2); // house
    }

    static void closeSome(int made, int closed) {
        for (int i = 0; i < made; i++) {
            Door door = new Door(); // some
            door.close(true);
            if (i < closed) {
                door.close();
                door.close();
            }
        }
    }

    public static void main(String[] unused) {
        int[] n = Kit.numbers(Kit.arguments(), 0);
        Thread other = Kit.start("other", () -> closeSome(n[0], n[1]));
        closeSome(n[0], n[1]);
        Kit.await(other, Thread.State.TERMINATED);
        WeakReference<Object> last = null;
        for (int i = 0; i < n[2]; i++) {
            last = new WeakReference<>(new Gate()); // gates
            new Gate().close();
        }
        for (int i = 0; i < n[3]; i++) {
            new House();
        }
        System.gc();
        System.out.println("The last gate is " + (last.get() == null ? "collected" : "alive"));
        Kit.callOften();
    }
}
