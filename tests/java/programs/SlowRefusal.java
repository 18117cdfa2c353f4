import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * A loader that refuses an agent's hook class, but first has a second class defined: on the "same"
 * thread or on an "other". Prints "ran 1 2".
 */
public class SlowRefusal extends ClassLoader {
    public static class First {
        public static int run() {
            return 1;
        }
    }

    public static class Second {
        public static int run() {
            return 2;
        }
    }

    static {
        registerAsParallelCapable();
    }

    private static boolean onOtherThread;
    private boolean asked;
    private Class<?> second;

    private Class<?> define(String name) {
        try {
            byte[] bytes = Files.readAllBytes(
                Paths.get(System.getProperty("java.class.path"), name + ".class"));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }

    private void defineSecond() throws InterruptedException {
        Runnable task = () -> second = define("SlowRefusal$Second");
        if (onOtherThread) {
            Thread thread = new Thread(task);
            thread.start();
            thread.join();
        } else {
            task.run();
        }
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        if (name.equals("java.lang.Object")) {
            return Object.class;
        }
        if (!asked) {
            asked = true;
            try {
                defineSecond();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
        throw new ClassNotFoundException(name + " is not allowed");
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        onOtherThread = args[0].equals("other");
        SlowRefusal loader = new SlowRefusal();
        Class<?> first = loader.define("SlowRefusal$First");
        System.out.println("ran " + first.getMethod("run").invoke(null) + " "
            + loader.second.getMethod("run").invoke(null));
    }
}
