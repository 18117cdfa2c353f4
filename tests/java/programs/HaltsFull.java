/** Fills the heap to the last object, and halts. */
public class HaltsFull {
    static Object[] head;

    static void fill(int length) {
        try {
            while (true) {
                Object[] link = new Object[length];
                link[0] = head;
                head = link;
            }
        } catch (OutOfMemoryError expected) {
            return;
        }
    }

    public static void main(String[] args) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        Class.forName("java.lang.Shutdown");
        Class.forName("java.lang.OutOfMemoryError");
        fill(1000);
        fill(1);
        runtime.halt(0);
    }
}
