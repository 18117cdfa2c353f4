import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Ten million objects in a HashMap, and 100,000 leaked ones in a "list" or another "map". A second
 * argument is the HashMap's size, at four objects an entry.
 */
public class LeakInBigHeap {
    static class Leak {}

    static final List<Leak> LIST = new ArrayList<>();
    static final Map<Integer, Leak> MAP = new HashMap<>();

    public static void main(String[] args) throws Exception {
        BigHeap.main(new String[] {args.length > 1 ? args[1] : "2500000"});
        for (int i = 0; i < 100_000; i++) {
            if (args[0].equals("list"))
                LIST.add(new Leak());
            else
                MAP.put(i, new Leak());
        }
        System.out.println("ready");
        System.in.read();
    }
}
