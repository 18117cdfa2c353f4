import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.security.ProtectionDomain;

/**
 * Mistaken [STATUS|throw]: what tests/jvmtiCheck/mistakes.c and a debugger work on. It runs twenty
 * threads, and three copies of a class, each of which is unloaded. It is a Java agent too.
 */
public class Mistaken {
    static int total, transformed;

    public static class Plugin { public static int version = 1; }

    static int square(int n) {
        return n * n;
    }

    static void work(int round) {
        int twice = round * 2;
        total += twice;
        try {
            throw new IllegalStateException();
        } catch (IllegalStateException expected) {
            return;
        }
    }

    static void runPlugin() throws Exception {
        URL[] path = {Mistaken.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            Class.forName("Mistaken$Plugin", true, loader);
        }
    }

    public static void premain(String options, Instrumentation instrumentation) throws Exception {
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> redefined,
                ProtectionDomain domain, byte[] bytes) {
                transformed += "Mistaken".equals(name) || "java/lang/String".equals(name) ? 1 : 0;
                return bytes.clone();
            }
        }, true);
        instrumentation.retransformClasses(Mistaken.class, String.class);
        instrumentation.getObjectSize(instrumentation.getAllLoadedClasses());
        System.out.println("transformed " + transformed);
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 20; i++) {
            Thread thread = new Thread("worker");
            thread.start();
            thread.join();
        }
        for (int round = 1; round <= 3; round++) {
            runPlugin();
            work(round);
            System.gc();
        }
        System.out.println("total " + total);
        if (args.length > 0 && args[0].equals("throw")) {
            throw new IllegalStateException();
        } else if (args.length > 0) {
            System.exit(Integer.parseInt(args[0]));
        }
    }
}
