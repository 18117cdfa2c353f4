import java.lang.ref.WeakReference;
import java.lang.reflect.Array;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

/** Leaks through references that a heap walk does not tell of, while a thread makes garbage. */
public class HiddenHolders {
    public static class Plugin {
        public static Object fail() {
            return new Exception();
        }
    }

    static class Loader extends URLClassLoader {
        Loader() {
            super(
                new URL[] {Loader.class.getProtectionDomain().getCodeSource().getLocation()}, null);
            WEAK.add(new WeakReference<>(this));
        }

        Class<?> plugin() throws ClassNotFoundException {
            return loadClass("HiddenHolders$Plugin");
        }
    }

    static class Connection {
        @Override
        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() {
            FINALIZING.countDown();
            for (;;) LockSupport.park(this);
        }
    }

    static class Junk {}

    static final List<Object> WEAK = new ArrayList<>();
    static final CountDownLatch FINALIZING = new CountDownLatch(1);
    static final ClassValue<Object> CACHE = new ClassValue<Object>() {
        @Override
        protected Object computeValue(Class<?> type) {
            return new Loader();
        }
    };
    static Object unlinked, array, thrown;
    static volatile Object junk, weakJunk;

    static void leak() throws Exception {
        unlinked = new Loader().plugin();
        array = Array.newInstance(new Loader().plugin(), 0);
        thrown = new Loader().plugin().getMethod("fail").invoke(null);
        CACHE.get(String.class);
        new Loader().plugin(); // and this one is garbage
        Runnable heldByItsCallSite = () -> {};
        WEAK.add(new WeakReference<>(heldByItsCallSite));
        Connection[] connections = new Connection[300];
        for (int i = 0; i < connections.length; i++) connections[i] = new Connection();
    }

    static class Litterer extends Thread {
        @Override
        public void run() {
            for (;; LockSupport.parkNanos(100_000)) {
                for (int i = 0; i < 1000; i++) junk = new Junk();
                weakJunk = new WeakReference<>(new Junk());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        leak();
        System.gc();
        FINALIZING.await();
        Thread litterer = new Litterer();
        litterer.setDaemon(true);
        litterer.start();
        while (weakJunk == null) Thread.sleep(1);
        System.out.println("ready");
        System.in.read();
    }
}
