import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.lang.ref.WeakReference;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CyclicBarrier;

/** Methods of every shape, for callWatch and slowCalls. Each argument or line is a command. */
public class Invoked {
    public interface Pricer {
        int price(int cents);
    }

    static class Flat implements Pricer {
        @Override
        public int price(int cents) {
            return cents;
        }

        public int price(String notOfTheInterface) {
            return 0;
        }
    }

    /** No Pricer, although one of its subclasses is. */
    static class Halver {
        public int price(int amount) {
            return amount / 2;
        }
    }

    static class Half extends Halver implements Pricer {}

    static class Late extends Flat {
        @Override
        public int price(int cents) {
            return cents + 1;
        }
    }

    static class Bystander extends Flat {}

    interface Sink<T> {
        void take(T item);
    }

    static class TextSink implements Sink<String> {
        @Override
        public void take(String item) {}
    }

    static class Hidden {
        public void shown() {}
    }

    /** javac gives this class a bridge, which only makes shown public. */
    public static class Exposed extends Hidden {}

    static class Account {
        final long id;
        String state = "new";

        Account(long id) {
            this.id = id;
            if (id < 0)
                throw new IllegalArgumentException("negative");
        }

        @Override
        public String toString() {
            throw new AssertionError("an agent has run the program's code");
        }
    }

    static class Savings extends Account {
        Savings(long id, double rate) {
            super(id);
        }
    }

    public static class Plugin implements Runnable {
        @Override
        public void run() {}
    }

    static class Raced implements Pricer {
        @Override
        public int price(int cents) {
            return 0;
        }
    }

    public interface Door {
        void open(String user, String password);
    }

    static WeakReference<ClassLoader> lastLoader;
    static final Pricer EARLY = new Flat();

    static double kinds(boolean z, byte b, char c, short s, int i, long j, float f, double d,
        String text, int[] none) {
        i = 99;
        text = null;
        return d * 2;
    }

    static boolean flag() {
        return true;
    }

    static float real() {
        return -0.25f;
    }

    static long big() {
        return Long.MIN_VALUE;
    }

    static char letter() {
        return '\uffee';
    }

    static int close(Account account, List<String> notes, String password) {
        account.state = "closed";
        notes.clear();
        if (account.id == 13)
            throw new IllegalStateException("unlucky");
        return (int) account.id * 10;
    }

    static synchronized int sum(int n) {
        return n == 0 ? 0 : n + sum(n - 1);
    }

    static void nap(long millis) throws InterruptedException {
        Thread.sleep(millis);
    }

    static int tick(int n) {
        return -n;
    }

    static int dig(List<String> result, int levels) {
        return levels == 0 ? 0 : dig(result, levels - 1);
    }

    static void proxy() {
        Door real = (user, password) -> {};
        Class<?>[] types = {Door.class};
        InvocationHandler handler = (proxy, method, args) -> method.invoke(real, args);
        ((Door) Proxy.newProxyInstance(Door.class.getClassLoader(), types, handler))
            .open("ada", "hunter2");
    }

    static void values() {
        kinds(true, (byte) -1, '\u00e9', (short) -2, -3, 1L << 40, 0.5f, -0.1, "a\n\"", null);
        flag();
        real();
        big();
        letter();
        sum(2);
    }

    static void accounts(int count) {
        for (long id = 1; id <= count; id++) {
            try {
                close(new Account(id), new ArrayList<>(Arrays.asList("note")), "hunter2");
            } catch (IllegalStateException e) {
                System.out.print(e.getMessage() + "\n");
            }
        }
    }

    static void constructors() {
        new Savings(7, 0.5);
        try {
            new Savings(-1, 0.5);
        } catch (IllegalArgumentException e) {
            System.out.print(e.getMessage() + "\n");
        }
    }

    static void family() {
        EARLY.price(1);
        new Flat().price("no");
        new Half().price(4);
        new Halver().price(1000);
        new Late().price(3);
        new Bystander().price(5);
        int fee = EARLY.hashCode() * 0 + 10;
        Pricer lambda = cents -> cents + fee;
        lambda.price(6);
        Sink<String> sink = new TextSink();
        sink.take("through the bridge");
        new TextSink().take("straight");
        new Exposed().shown();
    }

    static void plugin() throws Exception {
        URL[] path = {Invoked.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            ((Runnable) loader.loadClass("Invoked$Plugin").getConstructor().newInstance()).run();
            lastLoader = new WeakReference<>(loader);
        }
    }

    /** Eight threads are the first to use a class, all at once. */
    static void crowd(boolean virtual) throws Exception {
        CyclicBarrier barrier = new CyclicBarrier(8);
        Thread[] threads = new Thread[8];
        for (int i = 0; i < threads.length; i++) {
            threads[i] = Throws.start(virtual, () -> {
                try {
                    Thread.currentThread().setName("one of\neight");
                    barrier.await();
                } catch (Exception e) {
                    throw new AssertionError(e);
                }
                for (int n = 1; n <= 250; n++) {
                    new Raced().price(n);
                    Thread.yield();
                }
            });
        }
        for (Thread thread : threads) thread.join();
    }

    static void obey(String verb) throws Exception {
        if (verb.equals("values")) {
            values();
        } else if (verb.startsWith("accounts")) {
            accounts(Integer.parseInt(verb.substring("accounts".length())));
        } else if (verb.equals("constructors")) {
            constructors();
        } else if (verb.equals("family")) {
            family();
        } else if (verb.equals("reference")) {
            Pricer reference = Invoked::tick;
            reference.price(1);
        } else if (verb.equals("proxy")) {
            proxy();
        } else if (verb.equals("dig")) {
            dig(Arrays.asList("deep"), 499);
        } else if (verb.equals("naps")) {
            nap(0);
            nap(300);
        } else if (verb.equals("plugin")) {
            plugin();
        } else if (verb.equals("unload")) {
            System.gc();
            System.gc();
            System.out.print(lastLoader.get() == null ? "unloaded\n" : "kept\n");
        } else if (verb.equals("platform") || verb.equals("virtual")) {
            crowd(verb.equals("virtual"));
        } else {
            for (int n = 1, times = Integer.parseInt(verb); n <= times; n++) tick(n);
        }
    }

    public static void main(String[] args) throws Exception {
        for (String verb : args) obey(verb);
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
