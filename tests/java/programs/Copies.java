import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * Loads so many copies of Plug, runs each once, and drops all but every tenth. At the end it runs
 * those again. The second argument is how many copies it loads between two collections.
 */
public class Copies {
    public static class Base {
        public int inherited;

        public void touch() {
            inherited++;
        }
    }

    public static class Plug extends Base implements Runnable {
        static int shared;
        int own;

        @Override
        public void run() {
            own++;
            shared++;
            touch();
        }
    }

    static class Loader extends ClassLoader {
        Runnable create(byte[] code) throws Exception {
            return (Runnable) defineClass(null, code, 0, code.length)
                .getConstructor()
                .newInstance();
        }
    }

    public static void main(String[] args) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (InputStream in = Copies.class.getResourceAsStream("Copies$Plug.class")) {
            for (int next; (next = in.read()) >= 0;) bytes.write(next);
        }
        byte[] code = bytes.toByteArray();
        List<Runnable> kept = new ArrayList<>();
        for (int i = 1; i <= Integer.parseInt(args[0]); i++) {
            Runnable plug = new Loader().create(code);
            plug.run();
            new Base().touch();
            if (i % 10 == 0)
                kept.add(plug);
            if (i % Integer.parseInt(args[1]) == 0)
                System.gc();
        }
        kept.forEach(Runnable::run);
    }
}
