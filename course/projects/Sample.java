/** Has a slow static initialiser, a line that never runs, and a door that stays open. */
public class Sample {
    static class Settings {
        static final int DOORS;

        static {
            try {
                Thread.sleep(200); // a slow disk
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            DOORS = 3;
        }
    }

    static class Door {
        void close() {}
    }

    public static void main(String[] args) {
        for (int i = 0; i < Settings.DOORS; i++) {
            Door door = new Door();
            if (i > 0) {
                door.close();
            }
        }
    }
}
