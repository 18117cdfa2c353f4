/** Keeps more and more objects, and asks for a collection after each round. */
public class Sample {
    static Object[] chain;

    public static void main(String[] args) {
        for (int round = 1; round <= 3; round++) {
            for (int i = 0; i < 50_000; i++) {
                chain = new Object[] {chain};
            }
            System.gc();
        }
    }
}
