import java.util.ArrayList;
import java.util.List;

/**
 * Allocates (NAME COUNT BYTES)...: for each three, a thread of that name keeps so many arrays of
 * that size, each by two references, and drops as many. It also keeps so many items.
 */
public class Allocates {
    static final List<Object> KEPT = new ArrayList<>();
    static double[] dropped;

    static class Item {}

    static void allocate(int count, int length) {
        for (int i = 0; i < count; i++) {
            double[] kept = new double[length]; // site: kept
            KEPT.add(kept);
            KEPT.add(kept);
            dropped = new double[length]; // site: dropped
            KEPT.add(new Item()); // site: item
        }
        dropped = null;
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        for (int i = 0; i < args.length; i += 3) {
            int count = Integer.parseInt(args[i + 1]);
            int length = (Integer.parseInt(args[i + 2]) - 16) / 8;
            Kit.run(args[i], () -> allocate(count, length));
        }
    }
}
