import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.List;

/** Does what each line of stdin says, then prints "done" and the line's number. */
public class Puppet {
    static class Item {}

    static final List<Item> KEPT = new ArrayList<>();
    static volatile Object sink;

    static void work() {}

    static void obey(String verb, int times) {
        for (int i = 0; i < times; i++) {
            switch (verb) {
                case "call":
                    work();
                    break;
                case "keep":
                    KEPT.add(new Item());
                    break;
                case "drop":
                    KEPT.remove(KEPT.size() - 1);
                    break;
                case "litter":
                    sink = new Item();
                    sink = null;
                    break;
                case "gc":
                    System.gc();
                    break;
                default:
                    throw new IllegalArgumentException(verb);
            }
        }
    }

    public static void main(String[] args) throws IOException {
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        System.out.print("ready\n");
        int count = 0;
        for (String line; (line = in.readLine()) != null;) {
            String[] words = line.split(" ");
            obey(words[0], Integer.parseInt(words[1]));
            System.out.print("done " + ++count + "\n");
        }
    }
}
