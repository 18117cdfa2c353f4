// All the work is under checkout, on virtual threads that sleep in between.
public class AsyncVirtual {
    static volatile long sink;

    static void burn() { for (int i = 0; i < 5_000_000; i++) sink += i; }
    static void price() throws Exception { for (int i = 0; i < 5; i++) { Thread.sleep(1); burn(); } }
    static void down(int n) throws Exception { if (n > 0) down(n - 1); else price(); }
    static void checkout() { try { down(30); } catch (Exception e) {} }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 8; i++) Busy.start("order", true, AsyncVirtual::checkout).join();
    }
}
