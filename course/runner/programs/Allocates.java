import java.util.ArrayList;
import java.util.List;

/**
 * Allocates (NAME COUNT BYTES)...: for each three, a thread of that name keeps so many arrays of
 * that size and drops as many. A collection follows.
 */
public class Allocates {
    static final List<double[]> KEPT = new ArrayList<>();
    static double[] dropped;

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        for (int i = 0; i < args.length; i += 3) {
            int count = Integer.parseInt(args[i + 1]);
            int length = (Integer.parseInt(args[i + 2]) - 16) / 8;
            Kit.run(args[i], () -> {
                for (int k = 0; k < count; k++) {
                    KEPT.add(new double[length]);
                    dropped = new double[length];
                }
                dropped = null;
            });
            System.gc();
        }
    }
}
