package java.lang;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.BiConsumer;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.Hidden;

/**
 * What minst's probes call. It passes each method entry on to the user's hook, unless the thread is
 * already inside that hook.
 */
public final class Hook {
    /** Is this thread inside the hook? The thread that starts the agent is spared the look-up. */
    private static final ThreadLocal<boolean[]> BUSY = new ThreadLocal<>();
    private static final boolean[] FIRST_BUSY = new boolean[1];
    private static final Thread FIRST = Thread.currentThread();

    private static String[] names = {};

    private static volatile BiConsumer<String, String> userHook;
    private static volatile Throwable failure;

    private Hook() {}

    /** Edit this, or give hook= a class of your own. */
    private static void methodEntry(String className, String methodName) {
        BiConsumer<String, String> hook = userHook;
        if (hook != null) {
            hook.accept(className, methodName);
        } else {
            print(className, methodName);
        }
    }

    /** Unlike System.out, this takes no Java lock that the traced code might hold or need. */
    private static native void print(String className, String methodName);

    /** Not inlined, because inlining would double the size of the program's frames. */
    @Hidden
    @DontInline
    public static void enter(int className, int methodName) {
        boolean[] busy = null;
        try {
            busy = busy(); // a thread's first call allocates
            if (busy[0]) {
                return;
            }
            busy[0] = true;
            methodEntry(name(className), name(methodName));
        } catch (Throwable e) { // the program must not see the hook's exception
            failure = e;
        }
        if (busy != null) {
            busy[0] = false;
        }
    }

    /** Threads may race here: a name that gets lost is made again. */
    private static String name(int number) {
        String[] known = names;
        if (number >= known.length) {
            names = known = Arrays.copyOf(known, 2 * number + 1);
        }
        String name = known[number];
        if (name == null) {
            known[number] = name = newName(number).intern();
        }
        return name;
    }

    private static native String newName(int number);

    /** All that this calls must be free of probes: see NEEDED_BY_HOOK in minst.c. */
    @Hidden
    private static boolean[] busy() {
        if (Thread.currentThread() == FIRST) {
            return FIRST_BUSY;
        }
        boolean[] busy = BUSY.get();
        if (busy == null) {
            BUSY.set(busy = new boolean[1]);
        }
        return busy;
    }

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        boolean[] busy = busy();
        boolean before = busy[0];
        busy[0] = true;
        try {
            return Class.forName(Hook.class.getName(), false, loader);
        } finally {
            busy[0] = before;
        }
    }

    /**
     * Loads and installs the user's hook class, or drops the hook if the name is null. Returns
     * null, or a message that says what is wrong.
     */
    @SuppressWarnings("unchecked")
    static String use(String name, String classPath, String directory) {
        userHook = null;
        if (name == null) {
            return null;
        }
        try {
            ClassLoader loader = ClassLoader.getSystemClassLoader();
            String where = "on the class path (classpath= names a jar or directory)";
            if (classPath != null) {
                StringJoiner places = new StringJoiner(", or in ", "in ", "");
                List<URL> urls = new ArrayList<>();
                for (String item : classPath.split(File.pathSeparator)) {
                    File file = Paths.get(directory).resolve(item).toFile().getAbsoluteFile();
                    urls.add(file.toURI().toURL());
                    places.add(file + (file.exists() ? "" : ", which does not exist"));
                }
                loader = new URLClassLoader(urls.toArray(new URL[0]), loader);
                where = places.toString();
            }
            try {
                Class<?> type = loader.loadClass(name.replace('/', '.'));
                if (!BiConsumer.class.isAssignableFrom(type)) {
                    return "it must implement BiConsumer<String, String>";
                }
                userHook = (BiConsumer<String, String>) type.getConstructor().newInstance();
                return null;
            } catch (ClassNotFoundException e) {
                return "there is no such class " + where;
            }
        } catch (NoSuchMethodException | IllegalAccessException e) {
            return "it must be public, with a public constructor that takes no argument";
        } catch (Exception | LinkageError e) {
            return (e.getCause() != null ? e.getCause() : e).toString();
        }
    }

    /** What the hook last threw, and where, or null. */
    static String takeFailure() {
        Throwable last = failure;
        failure = null;
        if (last == null) {
            return null;
        }
        StackTraceElement[] stack = last.getStackTrace();
        return last + (stack.length > 0 ? " at " + stack[0] : "");
    }
}
