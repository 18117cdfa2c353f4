/**
 * Throws DEATHS (MESSAGE DEPTH)...: so many threads die of an Oops. Then for each pair one is
 * thrown that many frames above a finally block, whose caller catches it.
 */
public class Throws {
    static class Oops extends RuntimeException {
        private static final long serialVersionUID = 1;

        Oops(String message) {
            super(message);
        }

        @Override
        public String getMessage() {
            return "the program's own code has run";
        }
    }

    static void down(String message, int depth) {
        if (depth == 1) {
            throw new Oops(message);
        }
        down(message, depth - 1);
    }

    static int cleanUps;

    static void guarded(String message, int depth) {
        try {
            down(message, depth);
        } finally {
            cleanUps++;
        }
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {});
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            Kit.run("doomed", () -> down("fatal", 1));
        }
        for (int i = 1; i < args.length; i += 2) {
            try {
                guarded(args[i].equals("null") ? null : args[i], Integer.parseInt(args[i + 1]));
            } catch (Oops expected) {
                continue;
            }
        }
    }
}
