import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Swaps DEPTH WORD: puts the word into four classes, while a thread is so deep in one of them. */
public class Swaps {
    static class P1 {
        static String text() {
            return "@@@@@@@";
        }
    }

    static class P10 {
        static String text() {
            return "@@@@@@@";
        }
    }

    static class P100 {
        static String text(int depth) {
            if (depth == 1) {
                Kit.stay();
            }
            return depth > 1 ? text(depth - 1) : "@@@@@@@";
        }
    }

    static class Q {
        static String text() {
            return "@@@@@@@";
        }
    }

    static String texts() {
        return String.join(" ", P1.text(), P10.text(), P100.text(0), Q.text());
    }

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        texts();
        int depth = Integer.parseInt(args[0]), size = 0;
        Kit.await(Kit.start("deep", () -> P100.text(depth)), Thread.State.TIMED_WAITING);
        Path fresh = Files.createDirectory(Paths.get("fresh"));
        for (String part : new String[] {"P1", "P10", "P100", "Q"}) {
            String name = "Swaps$" + part + ".class";
            byte[] old = Files.readAllBytes(Paths.get(System.getProperty("java.class.path"), name));
            String constant = "\0" + (char) args[1].length() + args[1]; // its length, and its text
            String text =
                new String(old, StandardCharsets.ISO_8859_1).replace("\0\7@@@@@@@", constant);
            Files.write(fresh.resolve(name), text.getBytes(StandardCharsets.ISO_8859_1));
            size += text.length();
        }
        Files.move(fresh, Paths.get("patches"));
        Kit.awaitLines("Redefined", 1);
        System.out.println("Wrote " + size);
        System.out.println("Texts: " + texts());
    }
}
