import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/**
 * Fields to watch and lines to stop at. Does what its arguments say, or else each line of stdin.
 * Tests find a line by its comment.
 */
public class Watched {
    static class Kinds {
        boolean z;
        byte b;
        char c;
        short s;
        int i;
        long j;
        float f;
        double d;
        String text;
        Object other;
        int \uD835\uDC65;

        void set(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text,
            Object other) {
            this.z = z; // first
            this.b = b;
            this.c = c;
            this.s = s;
            this.i = i;
            this.j = j;
            this.f = f;
            this.d = d;
            this.text = text;
            this.other = other;
            \uD835\uDC65++;
        }

        @Override
        public String toString() {
            throw new AssertionError("the agent ran the program's code");
        }
    }

    static class Base {
        static long total = 5;
        int count;
    }

    static class Derived extends Base implements Supplier<String> {
        @Override
        public String get() {
            return "a bridge calls this";
        }
    }

    /** Its field has the offset of Base's. */
    static class Stranger { int count; }

    public static class Plugin implements Runnable {
        static int runs;

        @Override
        public void run() {
            runs++; // plugin
        }
    }

    static volatile int hot;
    static WeakReference<ClassLoader> lastLoader;

    static void tick(int n) {
        hot = n; // hot
    }

    static void kinds() {
        Kinds kinds = new Kinds();
        kinds.set(true, (byte) -1, '\u00e9', (short) -2, -3, 1L << 40, 0.5f, -0.1, "a\n\"", kinds);
        kinds.set(false, (byte) 0, 'x', (short) 0, 0, 0, 0, 0, null, null);
    }

    static void family() {
        new Base().count = 1;
        Derived derived = new Derived();
        derived.count = 2;
        new Stranger().count = 3;
        Derived.total += derived.count;
        ((Supplier<?>) derived).get();
    }

    static void shapes() {
        IntSupplier lambda = () -> hot + 1; // lambda
        IntSupplier inner = new IntSupplier() {
            @Override
            public int getAsInt() {
                return 2; // inner
            }
        };
        for (int round = 0; round < 3; round++) {
            int sum = lambda.getAsInt() + inner.getAsInt();
            // no code
            int later = sum / 3; // scope
            try {
                try {
                    hot = later / round;
                } finally {
                    hot = 2; // finally
                }
            } catch (ArithmeticException e) {
                hot = 2;
            }
        }
    }

    static void plugin() throws Exception {
        URL[] path = {Watched.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass("Watched$Plugin").getConstructor().newInstance()).run();
            lastLoader = new WeakReference<>(loader);
        }
    }

    static void ticks(int times) {
        for (int n = 1; n <= times; n++) {
            tick(n);
        }
    }

    static void crowd(boolean virtual) throws Exception {
        Thread[] threads = new Thread[4];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Throws.start(virtual, () -> {
                Thread.currentThread().setName("one of\nfour");
                ticks(250);
                Thread.yield();
                ticks(250);
            });
        }
        Throws.start(false, () -> {
            while (true) {
                new Plugin().run(); // busy at exit
            }
        });
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void obey(String verb) throws Exception {
        if (verb.equals("kinds")) {
            kinds();
        } else if (verb.equals("family")) {
            family();
        } else if (verb.equals("shapes")) {
            shapes();
        } else if (verb.equals("plugin")) {
            plugin();
        } else if (verb.equals("unload")) {
            System.gc();
            System.gc();
            System.out.print(lastLoader.get() == null ? "unloaded\n" : "kept\n");
        } else if (verb.equals("platform") || verb.equals("virtual")) {
            crowd(verb.equals("virtual"));
        } else {
            ticks(Integer.parseInt(verb));
        }
    }

    public static void main(String[] args) throws Exception {
        for (String verb : args) {
            obey(verb);
        }
        if (args.length == 0) {
            BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
            System.out.print("ready\n");
            int count = 0;
            for (String line; (line = in.readLine()) != null;) {
                obey(line);
                System.out.print("done " + ++count + "\n");
            }
        }
    }
}
