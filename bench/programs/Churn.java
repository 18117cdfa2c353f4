/** Keeps some objects, then makes others that die at once. Arguments: how many of each. */
public class Churn {
    static Object[] kept;
    static volatile Object sink;

    public static void main(String[] args) {
        kept = new Object[Integer.parseInt(args[0])];
        for (int i = 0; i < kept.length; i++) {
            kept[i] = new Object();
        }
        for (int i = Integer.parseInt(args[1]); i > 0; i--) {
            sink = new int[12];
        }
    }
}
