import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Starts OUTER INNER ASIDE PARENT: classes whose initialisers, or whose loader, sleep so many
 * milliseconds. It prints, by its own clock, the least and the most that each can have taken.
 */
public class Starts extends ClassLoader {
    static int[] naps;
    static long outerLeast, innerLeast, innerMost;

    static long now() {
        return System.nanoTime();
    }

    static class Outer {
        static {
            long began = now();
            Kit.nap(naps[0]);
            Kit.run("aside", new AsideStarter());
            long before = now();
            try {
                new Inner();
            } catch (ExceptionInInitializerError expected) {
                innerMost = now() - before;
            }
            outerLeast = now() - began;
        }
    }

    static class Inner {
        static {
            long began = now();
            Kit.nap(naps[1]);
            innerLeast = now() - began;
            if (naps.length > 0) {
                throw new IllegalStateException();
            }
        }
    }

    static class Aside {
        static {
            Kit.nap(naps[2]);
        }
    }

    static class AsideStarter implements Runnable {
        @Override
        public void run() {
            new Aside();
        }
    }

    static class Parent {}

    static class Child extends Parent {}

    Starts() {
        super(null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        Kit.nap(name.endsWith("Parent") ? naps[3] : 0);
        try {
            byte[] bytes = Files.readAllBytes(
                Paths.get(System.getProperty("java.class.path"), name + ".class"));
            return defineClass(name, bytes, 0, bytes.length);
        } catch (java.io.IOException e) {
            throw new ClassNotFoundException(name, e);
        }
    }

    static void print(String what, long least, long most) {
        System.out.println(what + " takes " + least / 1000000 + " to " + (most / 1000000 + 1));
    }

    public static void main(String[] unused) throws Exception {
        naps = Kit.numbers(Kit.arguments(), 0);
        long began = now();
        new Outer();
        long outerMost = now() - began;
        began = now();
        new Starts().loadClass("Starts$Child");
        print("Child", naps[3] * 1000000L, now() - began);
        print("Outer", outerLeast, outerMost);
        print("Inner", innerLeast, innerMost);
        System.gc();
        Kit.callOften();
    }
}
