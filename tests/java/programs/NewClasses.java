import java.nio.file.Files;
import java.nio.file.Paths;

/**
 * Keeps exactly 100 NewClasses$Kept, while a thread defines classes without pause. A static field
 * holds the newest class, and an array holds instances of the last few. So a heap walk meets
 * classes that were not yet loaded when the agent listed the classes.
 */
public class NewClasses extends ClassLoader {
    static class Kept {}

    public static class Fresh {}

    static final Kept[] KEPT = new Kept[100];
    static final Object[] INSTANCES = new Object[64];
    static volatile Class<?> newest;

    static void defineForever(byte[] bytes) {
        try {
            for (int i = 0;; i = (i + 1) % INSTANCES.length) {
                Class<?> fresh =
                    new NewClasses().defineClass("NewClasses$Fresh", bytes, 0, bytes.length);
                INSTANCES[i] = fresh.getConstructor().newInstance();
                newest = fresh;
                Thread.sleep(1);
            }
        } catch (Exception e) {
            e.printStackTrace();
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < KEPT.length; i++) {
            KEPT[i] = new Kept();
        }
        byte[] bytes = Files.readAllBytes(
            Paths.get(NewClasses.class.getResource("NewClasses$Fresh.class").toURI()));
        Thread definer = new Thread(() -> defineForever(bytes));
        definer.setDaemon(true);
        definer.start();
        System.out.print("ready\n");
        System.in.read();
    }
}
