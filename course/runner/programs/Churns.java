import java.util.Arrays;

/**
 * Churns SMALL COPIES LARGE: makes so many arrays of 32, 416 and 400,016 bytes. Keeps a quarter.
 */
public class Churns {
    static final Object[] KEPT = new Object[500_000];
    static int keptCount;

    static void use(int number, Object array) {
        KEPT[number % 4 == 0 ? ++keptCount : 0] = array;
        KEPT[0] = null;
    }

    static void allocate(int[] counts, byte[] model) {
        for (int i = 0; i < counts[0]; i++) {
            use(i, new long[2]); // site: small
        }
        for (int i = 0; i < counts[1]; i++) {
            use(i, Arrays.copyOf(model, 400)); // site: copies
        }
        for (int i = 0; i < counts[2]; i++) {
            use(i, new byte[400_000]); // site: large
        }
    }

    public static void main(String[] unused) {
        int[] counts = Kit.numbers(Kit.arguments(), 0);
        Kit.run("churn", () -> allocate(counts, new byte[1]));
    }
}
