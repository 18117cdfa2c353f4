import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.File;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * Swaps CLASS FILE DEPTH WORD...: writes a version of the class for each word, which the JVM must
 * refuse if the word is "-". One thread stays so deep in the class, and another 7 deep; with a
 * depth of 0, the class is loaded twice instead. results.txt gets each version's size, and what the
 * copies then return.
 */
public class Swaps {
    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        int depth = Integer.parseInt(args[2]);
        Greeter.text(0);
        Greeter2.text(0);
        List<Class<?>> copies = new ArrayList<>();
        copies.add(Class.forName(args[0]));
        if (depth == 0) {
            copies.add(Kit.loadApart(args[0]));
        } else {
            Kit.await(Kit.start("deep", () -> Greeter.text(depth)), Thread.State.TIMED_WAITING);
            Kit.await(Kit.start("shallow", () -> Greeter.text(7)), Thread.State.TIMED_WAITING);
        }
        String old = new String(Files.readAllBytes(Paths.get(
                                    System.getProperty("java.class.path"), args[0] + ".class")),
            ISO_8859_1);
        List<String> results = new ArrayList<>();
        File file = new File(args[1]);
        for (int i = 3; i < args.length; i++) {
            String constant = "\0" + (char) args[i].length() + args[i]; // its length, and its text
            String fresh = args[i].equals("-") ? old.substring(0, old.length() / 2)
                                               : old.replace("\0\7@@@@@@@", constant);
            Files.move(Files.write(Paths.get("fresh"), fresh.getBytes(ISO_8859_1)), file.toPath());
            Kit.awaitLines(" " + args[0], (i - 2) * copies.size());
            while (!file.delete() && file.exists()) { // Windows refuses while the agent reads
                Kit.nap(1);
            }
            StringBuilder result = new StringBuilder().append(fresh.length());
            for (Class<?> copy : copies) {
                Method text = copy.getDeclaredMethod("text", int.class);
                text.setAccessible(true);
                result.append(' ').append(text.invoke(null, 0));
            }
            results.add(result.toString());
        }
        Files.write(Paths.get("results.txt"), results);
    }
}

class Greeter {
    static String text(int depth) {
        if (depth == 1) {
            Kit.stay();
        }
        return depth > 1 ? text(depth - 1) : "@@@@@@@";
    }
}

class Greeter2 {
    static String text(int depth) {
        return "@@@@@@@";
    }
}
