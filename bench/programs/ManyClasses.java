import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;

/**
 * Loads as many classes as the argument says, of which one in a thousand is a Pricer. Then prints
 * "ready", and waits for its input to end.
 */
public class ManyClasses extends ClassLoader {
    public interface Pricer {
        int price(int cents);
    }

    public static class Flat implements Pricer {
        @Override
        public int price(int cents) {
            return cents;
        }
    }

    /** Has seven supertypes, and a namesake of the watched method. */
    public static class Other extends HashMap<String, String> implements Comparator<String> {
        private static final long serialVersionUID = 1;

        public int price(int cents) {
            return cents;
        }

        @Override
        public int compare(String a, String b) {
            return 0;
        }
    }

    static byte[] bytesOf(String name) throws IOException {
        try (DataInputStream in = new DataInputStream(getSystemResourceAsStream(name + ".class"))) {
            byte[] bytes = new byte[in.available()];
            in.readFully(bytes);
            return bytes;
        }
    }

    public static void main(String[] args) throws Exception {
        byte[] flat = bytesOf("ManyClasses$Flat"), other = bytesOf("ManyClasses$Other");
        List<Object> kept = new ArrayList<>();
        for (int i = 0; i < Integer.parseInt(args[0]); i++) {
            byte[] bytes = i % 1000 == 0 ? flat : other;
            Class<?> copy = new ManyClasses().defineClass(null, bytes, 0, bytes.length);
            kept.add(copy.getConstructor().newInstance());
        }
        System.out.println("ready");
        while (System.in.read() >= 0) kept.hashCode();
    }
}
