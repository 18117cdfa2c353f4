/** Leaks 50,000 capturing lambdas from one line. */
public class Listeners {
    static final Runnable[] KEPT = new Runnable[50000];
    static volatile byte[] sink;

    static void listen(int number) {
        KEPT[number] = () -> System.out.println(number);
    }

    public static void main(String[] args) {
        // A new sampling interval takes hold only after this thread's buffer and its next sample.
        System.gc();
        sink = new byte[16 << 20];
        for (int i = 0; i < KEPT.length; i++) {
            listen(i);
        }
    }
}
