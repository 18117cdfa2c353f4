/** Writes A B C: A gauges get the same level twice; B more are shared; C resets follow. */
public class Writes {
    int level;

    void set(int value) {
        level = value;
    }

    void reset() {
        level = 0;
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        int[] n = Kit.numbers(args, 0);
        for (int i = 0; i < n[0]; i++) {
            Writes own = new Writes();
            own.set(7);
            own.set(7);
        }
        for (int i = 0; i < n[1]; i++) {
            Writes shared = new Writes();
            shared.set(1);
            Kit.run("main", () -> shared.set(2)); // another thread, with the same name
            shared.set(3);
        }
        for (int i = 0; i < n[2]; i++) {
            new Writes().reset();
        }
    }
}
