/** Branches N...: runs the lines that are marked with those numbers, and no other marked line. */
public class Branches {
    static int sum;

    static class Plugin {
        static int loads;

        static {
            loads++; // 0, in a class that is unloaded afterwards
        }
    }

    static void runIf(boolean condition, Runnable task) {
        if (condition) {
            task.run();
        }
    }

    static void fail() {
        throw new IllegalStateException();
    }

    static void run(int number) {
        if (number == 1) {
            sum += 1; // 1
        } else if (number == 2) {
            sum += 2; // 2
        } else if (number == 3) {
            sum += 3; // 3
        }
        runIf(number == 4, () -> sum += 4); // 0, whether or not its lambda runs
        runIf(number == 5, () -> {
            sum += 5; // 5
            sum += 5; // 5
        });
        runIf(number == 6, new Runnable() {
            @Override
            public void run() {
                sum += 6; // 6
            }
        });
    }

    public static void main(String[] unused) throws Exception {
        for (int number : Kit.numbers(Kit.arguments(), 0)) {
            Kit.run("runner", () -> run(number));
        }
        try {
            try {
                fail();
            } finally {
                sum++; // 0, but only in the copy that an exception takes
            }
        } catch (IllegalStateException expected) {
            Kit.loadApart("Branches$Plugin");
        }
        System.gc();
        Kit.callOften();
    }
}
