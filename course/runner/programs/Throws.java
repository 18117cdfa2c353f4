import java.util.ArrayList;
import java.util.List;

/**
 * Throws (WAY MESSAGE COUNT)...: for each triple a thread causes so many exceptions, and all the
 * threads run at once. The ways are the cases of `cause`. An exception of the way `fatal` passes a
 * finally block, and ends a thread of its own.
 */
public class Throws {
    static class Oops extends RuntimeException {
        private static final long serialVersionUID = 1;

        final String detailMessage = "a field of the subclass";

        Oops(String message) {
            super(message);
        }

        @Override
        public String getMessage() {
            return "the program's own code has run";
        }
    }

    static class Wrapper extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    static volatile int cleanUps;

    static void fail(String message) {
        throw new Oops(message);
    }

    static void guarded(String message) {
        try {
            fail(message);
        } finally {
            cleanUps++;
        }
    }

    static void plain(String message) {
        try {
            fail(message);
        } catch (Oops expected) {
            return;
        }
    }

    static void twice(String message) {
        try {
            guarded(message);
        } catch (Oops expected) {
            return;
        }
    }

    static void wrap(String message) {
        try {
            fail(message);
        } catch (Oops expected) {
            throw new Wrapper();
        }
    }

    /** Throws an exception again after another has been thrown and caught. */
    static void delay(String message) {
        try {
            fail(message);
        } finally {
            plain(message);
        }
    }

    static void cause(String way, String message) {
        try {
            switch (way) {
                case "plain":
                    plain(message);
                    break;
                case "twice":
                    twice(message);
                    break;
                case "wrap":
                    wrap(message);
                    break;
                case "delay":
                    delay(message);
                    break;
                default:
                    Kit.run("doomed", () -> guarded(message));
            }
        } catch (Oops | Wrapper expected) {
            return;
        }
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {});
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < args.length; i += 3) {
            String way = args[i], message = args[i + 1].equals("null") ? null : args[i + 1];
            int count = Integer.parseInt(args[i + 2]);
            threads.add(Kit.start(way, () -> {
                for (int n = 0; n < count; n++) {
                    cause(way, message);
                }
            }));
        }
        threads.forEach(thread -> Kit.await(thread, Thread.State.TERMINATED));
    }
}
