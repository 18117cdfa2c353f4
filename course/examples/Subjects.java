import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;

// A program for each example. The JVM looks for a native method in the agents' libraries too, so a
// program can call its agent.

class Steps {
    static native void follow(Thread thread, boolean on);

    static int larger(int a, int b) {
        return a > b ? a : b;
    }

    public static void main(String[] args) {
        follow(Thread.currentThread(), true);
        larger(1, 2);
        follow(Thread.currentThread(), false);
    }
}

class Calls {
    static native void follow(Thread thread, boolean on);

    static long factorial(long n) {
        return n == 1 ? 1 : n * factorial(n - 1);
    }

    static void fail(RuntimeException failure) {
        throw failure;
    }

    public static void main(String[] args) {
        Thread self = Thread.currentThread();
        RuntimeException failure = new RuntimeException();
        follow(self, true);
        try {
            factorial(3);
            fail(failure);
        } catch (RuntimeException expected) {
            follow(self, false);
        }
    }
}

class FramePops {
    static native void watchCaller();

    static native void forget();

    static void descend(int levels) {
        if (levels % 2 == 0)
            watchCaller();
        if (levels == 0)
            throw new IllegalStateException();
        try {
            descend(levels - 1);
        } catch (IllegalStateException expected) {
            return;
        }
    }

    public static void main(String[] args) {
        descend(2);
        watchCaller();
        forget();
    }
}

class EarlyReturn {
    static native void cutShort(Method method);

    static class Zeros {
        public static int anInt() {
            return 0;
        }

        public static long aLong() {
            return 0;
        }

        public static float aFloat() {
            return 0;
        }

        public static double aDouble() {
            return 0;
        }

        public static String aString() {
            return "";
        }

        public static int[] anArray() {
            return new int[0];
        }

        public static Number aNumber() {
            return 0;
        }

        public static void fail() {
            throw new AssertionError();
        }
    }

    public static void main(String[] args) {
        for (Method method : Zeros.class.getDeclaredMethods()) cutShort(method);
        Zeros.fail();
        System.out.println(Zeros.anInt() + " " + Zeros.aLong() + " " + Zeros.aFloat() + " "
            + Zeros.aDouble() + " " + Zeros.aString() + " " + Zeros.anArray() + " "
            + Zeros.aNumber());
    }
}

class PopFrame {
    static int balance;

    static native void stopAtEnd();

    static native boolean again(Thread thread);

    static void deposit(int amount) {
        balance += amount;
    }

    public static void main(String[] args) throws Exception {
        Thread customer = new Thread(() -> deposit(100));
        stopAtEnd();
        customer.start();
        while (!again(customer)) Thread.sleep(1);
        customer.join();
        System.out.println("balance " + balance);
    }
}

class SetLocals {
    static native void changeCaller();

    void show(int i, long j, float f, double d, Object o) {
        changeCaller();
        System.out.println(i + " " + j + " " + f + " " + d + " " + (o == this));
    }

    public static void main(String[] args) {
        new SetLocals().show(1, 2, 3, 4, "five");
    }
}

class Suspend {
    static volatile long one, other;
    static volatile boolean interrupted;

    static native void freeze(Thread one, Thread other);

    static native void thaw(Thread one, Thread other);

    static native void end(Thread thread, Throwable thrown);

    static synchronized void countForEver() {
        while (true) one++;
    }

    public static void main(String[] args) throws Exception {
        Thread stubborn = new Thread(Suspend::countForEver);
        Thread polite = new Thread(() -> {
            while (!(interrupted = Thread.interrupted())) other++;
        });
        stubborn.setUncaughtExceptionHandler((thread, e) -> System.out.println(e.getMessage()));
        stubborn.start();
        polite.start();
        while (one == 0 || other == 0) Thread.sleep(1);
        freeze(stubborn, polite);
        long before = one + other;
        Thread.sleep(50);
        System.out.println("moved by " + (one + other - before));
        thaw(stubborn, polite);
        end(polite, null);
        polite.join();
        System.out.println("interrupted " + interrupted);
        end(stubborn, new Error("stopped"));
    }
}

class Plugin {}

class ClassLoading {
    static native void list(ClassLoader loader);

    static native void verbose(boolean on);

    public static void main(String[] args) throws Exception {
        verbose(true);
        Class.forName("Plugin");
        verbose(false);
        list(ClassLoading.class.getClassLoader());
    }
}

class ClassInfo {
    static native void describe(Class<?> type);

    int outer;

    class Inner {
        int inner = (int) (outer % 10_000_000_000L);
    }

    public static void main(String[] args) {
        describe(new ClassInfo().new Inner().getClass());
    }
}

class NativeBinding {
    static native int price();

    static native int logged_timed_weight();

    static int timed_weight() {
        return logged_timed_weight();
    }

    static int weight() {
        return timed_weight();
    }

    public static void main(String[] args) {
        System.out.println("price " + price() + ", weight " + weight());
    }
}

class JniTable {
    static native int[] make();

    public static void main(String[] args) {
        for (int i = 0; i < 42; i++) make();
    }
}

class Modules {
    static native int count();

    static native void widen(Class<?> service, Class<?> provider);

    /** By reflection, so that this compiles for Java 8. */
    static void show() throws Exception {
        Method moduleOf = Class.class.getMethod("getModule");
        Object base = moduleOf.invoke(Object.class), own = moduleOf.invoke(Modules.class);
        Class<?> type = base.getClass();
        System.out.printf("reads %s, exports %s, opens %s, uses %s%n",
            type.getMethod("canRead", type).invoke(base, own),
            type.getMethod("isExported", String.class, type).invoke(base, "jdk.internal.misc", own),
            type.getMethod("isOpen", String.class, type).invoke(base, "jdk.internal.loader", own),
            type.getMethod("canUse", Class.class).invoke(base, Runnable.class));
    }

    public static void main(String[] args) throws Exception {
        System.out.println(count() + " modules");
        show();
        widen(Runnable.class, Thread.class);
        show();
    }
}

class Properties {
    public static void main(String[] args) {
        System.out.println("colour is " + System.getProperty("colour"));
    }
}

class ThreadGroups {
    static native void print();

    public static void main(String[] args) {
        ThreadGroup kitchen = new ThreadGroup("kitchen"), oven = new ThreadGroup(kitchen, "oven");
        for (ThreadGroup group : new ThreadGroup[] {kitchen, oven, oven}) {
            Thread cook = new Thread(group, () -> {
                while (true) LockSupport.park();
            });
            cook.setDaemon(true);
            cook.start();
        }
        print();
    }
}

class ExtensionEvents {
    static native int unloaded();

    static void loadAndDrop() throws Exception {
        URL[] path = {ExtensionEvents.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            loader.loadClass("Plugin");
        }
    }

    public static void main(String[] args) throws Exception {
        loadAndDrop();
        while (unloaded() == 0) {
            System.gc();
            Thread.sleep(10);
        }
        System.out.println("a class was unloaded");
    }
}

class VirtualThreads {
    static volatile boolean done;

    static native void freeze(boolean on, Thread one);

    public static void main(String[] args) throws Exception {
        CountDownLatch begun = new CountDownLatch(1);
        Runnable task = () -> {
            begun.countDown();
            while (!done) Thread.yield();
        };
        Thread thread = (Thread) Thread.class.getMethod("startVirtualThread", Runnable.class)
                            .invoke(null, task);
        begun.await();
        freeze(true, thread);
        freeze(false, thread);
        done = true;
        thread.join();
    }
}

class Timers {
    static native int describe();

    static native long read(boolean cpu);

    public static void main(String[] args) throws Exception {
        System.out.println(describe() == Runtime.getRuntime().availableProcessors());
        long elapsed = read(false), cpu = read(true);
        Thread.sleep(200);
        System.out.println("a sleep took " + (read(false) - elapsed) / 1000000 + " ms, and "
            + (read(true) - cpu) / 1000000 + " ms of CPU time");
    }
}

class RawMonitors {
    static native int swap(int given);

    static native void close();

    public static void main(String[] args) throws Exception {
        Thread sender = new Thread(() -> {
            for (int i = 1; i <= 100; i++) swap(i);
            System.out.println("interrupted " + Thread.interrupted());
        });
        sender.start();
        Thread.sleep(100); // the sender fills the box, and then waits
        sender.interrupt();
        Thread.sleep(100);
        int sum = 0;
        for (int i = 1; i <= 100; i++) sum += swap(0);
        sender.join();
        close();
        System.out.println("sum " + sum);
    }
}
