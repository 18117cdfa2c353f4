import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;

/**
 * Throws exceptions that HotSpot sends no event for, and some that are passed from hand to hand.
 */
public class Escapes {
    static class Declined extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    public static class Gone {
        public static void call() {}
    }

    /** Its loader does not find Gone. */
    public static class Caller {
        public static void guarded() {
            try {
                Gone.call();
            } catch (NoClassDefFoundError e) {
                return;
            }
        }

        public static class Unguarded implements Runnable {
            @Override
            public void run() {
                Gone.call();
            }
        }
    }

    static class Forgetful extends URLClassLoader {
        Forgetful() {
            super(new URL[] {Escapes.class.getProtectionDomain().getCodeSource().getLocation()},
                null);
        }

        @Override
        protected Class<?> findClass(String name) throws ClassNotFoundException {
            if (name.endsWith("Gone"))
                throw new ClassNotFoundException(name);
            return super.findClass(name);
        }
    }

    static final Declined SHARED = new Declined();
    static String innermost;
    static int steps;

    static void call(String name) throws Throwable {
        try {
            Escapes.class.getDeclaredMethod(name).invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void order() throws Throwable {
        call(innermost);
    }

    static void made() {
        throw new Declined();
    }

    static void prepared() {
        Declined declined = new Declined();
        throw declined;
    }

    static void kept() {
        throw SHARED;
    }

    static void dispatch(String name) throws Throwable {
        innermost = name;
        for (int i = 0; i < 30; i++) {
            try {
                call("order");
            } catch (Declined e) {
                steps += e.hashCode();
            }
        }
    }

    static void raise(Declined declined) {
        throw declined;
    }

    /** One object serves ten failures, by two paths. */
    static void reuse(Declined declined) {
        for (int i = 0; i < 10; i++) {
            try {
                if (i == 0)
                    raise(declined);
                raise(declined);
            } catch (Declined dropped) {
                steps++;
            }
        }
    }

    static void fatal() {
        throw new Declined();
    }

    static void handle(Thread thread, Throwable failure) {
        try {
            throw new UnsupportedOperationException();
        } catch (UnsupportedOperationException e) {
            steps++;
        }
    }

    public static void main(String[] args) throws Throwable {
        dispatch("made");
        dispatch("prepared");
        dispatch("kept");
        reuse(new Declined());
        new Forgetful().loadClass("Escapes$Caller").getMethod("guarded").invoke(null);

        Thread.setDefaultUncaughtExceptionHandler(Escapes::handle);
        Class<?> unguarded = new Forgetful().loadClass("Escapes$Caller$Unguarded");
        Throws.start(args.length > 0, (Runnable) unguarded.getConstructor().newInstance()).join();
        Throws.start(args.length > 0, Escapes::fatal).join();
    }
}
