import java.util.concurrent.locks.ReentrantLock;

/** So many threads share fifty million turns of one lock. */
public class Locking {
    static final ReentrantLock LOCK = new ReentrantLock();
    static long turns;

    public static void main(String[] args) {
        int threads = Integer.parseInt(args[0]);
        for (int i = 0; i < threads; i++) {
            new Thread(() -> {
                for (int n = 0; n < 50_000_000 / threads; n++) {
                    LOCK.lock();
                    turns++;
                    LOCK.unlock();
                }
            }).start();
        }
    }
}
