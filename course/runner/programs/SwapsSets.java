import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.List;

/**
 * SwapsSets LIST (WORD,PART,FAULT)...: for each three, offers a set of three classes that return
 * the word, in which that part has that fault. One class is loaded twice. results.txt gets what the
 * four loaded classes return after each offer.
 */
public class SwapsSets {
    static class P1 {
        static String spare() {
            return "@@@@@@@";
        }
    }

    static class P10 {
        static String spare() {
            return "@@@@@@@";
        }
    }

    static class P100 {
        static String spare() {
            return "@@@@@@@";
        }
    }

    static String version(String name, String word, String fault) throws Exception {
        Path path = Paths.get(System.getProperty("java.class.path"), name + ".class");
        String text = new String(Files.readAllBytes(path), ISO_8859_1).replace("@@@@@@@", word);
        switch (fault) {
            case "cut":
                return text.substring(0, text.length() / 2);
            case "future":
                return text.substring(0, 6) + "\177\177" + text.substring(8);
            case "method":
                return text.replace("spare", "other");
            default:
                return text;
        }
    }

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        Class<?>[] loaded = {P1.class, P10.class, P100.class, Kit.loadApart("SwapsSets$P10")};
        List<String> results = new ArrayList<>();
        for (int i = 1; i < args.length; i++) {
            String[] offer = args[i].split(",");
            List<String> lines = new ArrayList<>();
            for (String part : new String[] {"P1", "P10", "P100"}) {
                String name = "SwapsSets$" + part, fault = part.equals(offer[1]) ? offer[2] : "";
                Path path = Paths.get(i + "-" + part + ".class");
                if (!fault.equals("missing")) {
                    Files.write(path, version(name, offer[0], fault).getBytes(ISO_8859_1));
                }
                lines.add(name + (fault.equals("unknown") ? "x " : " ") + path);
            }
            Files.move(Files.write(Paths.get("fresh"), lines), Paths.get(args[0]));
            Kit.awaitLines("Swapped ", i);
            List<String> words = new ArrayList<>();
            for (Class<?> type : loaded) {
                Method spare = type.getDeclaredMethod("spare");
                spare.setAccessible(true);
                words.add((String) spare.invoke(null));
            }
            results.add(String.join(" ", words));
        }
        Files.write(Paths.get("results.txt"), results);
    }
}
