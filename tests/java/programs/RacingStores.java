import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicReference;

/**
 * Threads swap their tokens into one slot, and each token keeps the one that it displaced: the true
 * order of the stores. Argument: platform or virtual.
 */
public class RacingStores {
    static final class Token { Token displaced; }

    static final AtomicReference<Token> SLOT = new AtomicReference<>();

    static void race() {
        for (int i = 0; i < 500; i++) {
            Token token = new Token();
            token.displaced = SLOT.getAndSet(token);
            if (i % 50 == 0) {
                synchronized (token) {
                    Thread.yield();
                }
                Thread.yield();
            }
        }
    }

    static ThreadFactory virtualThreads() throws ReflectiveOperationException {
        Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
        return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
            .getMethod("factory")
            .invoke(builder);
    }

    public static void main(String[] args) throws Exception {
        ThreadFactory factory = args[0].equals("virtual") ? virtualThreads() : Thread::new;
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            threads.add(factory.newThread(RacingStores::race));
        }
        threads.forEach(Thread::start);
        for (Thread thread : threads) {
            thread.join();
        }
    }
}
