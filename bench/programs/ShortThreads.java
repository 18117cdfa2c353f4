/** Runs as many threads as the argument says, one after another. */
public class ShortThreads {
    public static void main(String[] args) throws InterruptedException {
        for (int i = Integer.parseInt(args[0]); i > 0; i--) {
            Thread thread = new Thread(() -> String.valueOf(42));
            thread.start();
            thread.join();
        }
    }
}
