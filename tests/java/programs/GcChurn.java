/** Makes 400 MB of garbage, some of which lives for a while, and asks for two full collections. */
public class GcChurn {
    static final Object[] RECENT = new Object[2000];

    public static void main(String[] args) {
        for (int i = 1; i <= 400_000; i++) {
            RECENT[i % RECENT.length] = new byte[1000];
            if (i % 200_000 == 0) {
                System.gc();
            }
        }
    }
}
