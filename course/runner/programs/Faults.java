import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;

/** Faults AGENT VALUE: what brings out the fault of that broken agent. */
public class Faults {
    static int pages, pauses;

    static byte[] nextPage() {
        return pages-- > 0 ? new byte[1 << 20] : null;
    }

    static <T> void fail(T reason) {
        throw new IllegalStateException();
    }

    static void printPauses() {
        System.out.println(pauses + " pauses");
    }

    static final Semaphore INSIDE = new Semaphore(0);
    static final CountDownLatch GOODBYE = new CountDownLatch(1);
    static Thread straggler;

    /** Keeps a thread in the agent's callback until VMDeath, or 2 s if VMDeath waits for it. */
    static class Slow extends RuntimeException {
        private static final long serialVersionUID = 1;

        @Override
        public String getMessage() {
            INSIDE.release();
            try {
                GOODBYE.await(2, TimeUnit.SECONDS);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
            return "late";
        }
    }

    static void goodbye() {
        GOODBYE.countDown();
        Kit.await(straggler, Thread.State.TERMINATED);
        System.out.println("Goodbye");
    }

    static void swallow(RuntimeException exception) {
        try {
            throw exception;
        } catch (RuntimeException expected) {
            return;
        }
    }

    public static class Plugin implements Runnable {
        @Override
        public void run() {
            renamed();
        }

        static void renamed() {
            try {
                throw new IllegalStateException();
            } catch (IllegalStateException expected) {
                return;
            }
        }
    }

    /** Runs a copy of Plugin in a loader of its own, with its method under a name of 7 letters. */
    static WeakReference<Object> runPlugin(String name) throws Exception {
        byte[] file = Files.readAllBytes(
            Paths.get(System.getProperty("java.class.path"), "Faults$Plugin.class"));
        byte[] bytes = new String(file, StandardCharsets.ISO_8859_1)
                           .replace("renamed", name)
                           .getBytes(StandardCharsets.ISO_8859_1);
        Class<?> plugin = new ClassLoader(null) {
            Class<?> define() {
                return defineClass(null, bytes, 0, bytes.length);
            }
        }.define();
        ((Runnable) plugin.getConstructor().newInstance()).run();
        return new WeakReference<>(plugin);
    }

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        if (args[0].equals("plugins")) {
            WeakReference<Object> plugin = runPlugin(args[1]);
            System.gc();
            System.gc();
            System.out.println(
                "The plugin is " + (plugin.get() == null ? "unloaded" : "still loaded"));
            return;
        }
        int n = Integer.parseInt(args[1]);
        switch (args[0]) {
            case "pages":
                pages = n;
                break;
            case "throwers":
                while (n > 0) {
                    try {
                        fail(args);
                    } catch (IllegalStateException expected) {
                        n--;
                    }
                }
                break;
            case "pauses":
                while (n-- > 0) {
                    System.gc();
                }
                break;
            default:
                swallow(new IllegalStateException(new String(new char[n])));
                straggler = new Thread() {
                    @Override
                    public void run() {
                        swallow(new Slow());
                    }
                };
                straggler.setDaemon(true);
                straggler.start();
                INSIDE.acquire();
        }
    }
}
