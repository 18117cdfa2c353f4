import java.util.concurrent.ThreadFactory;
import java.util.function.IntSupplier;

/** Waves of short threads allocate each kind of object, by two callers, and yield in between. */
public class Throng {
    static final int WAVES = 4, THREADS = 25, ROUNDS = 300;
    static volatile Object sink;

    static class Item {}

    static void make(int n) {
        sink = new Item();
        sink = (IntSupplier) () -> n;
        Object[] arrays = {new boolean[n], new char[n], new float[n], new double[n]};
        sink = arrays.clone();
        sink = new Item[n];
    }

    static void first(int n) {
        make(n);
    }

    static void second(int n) {
        Thread.yield();
        make(n);
    }

    static void work(int levels) {
        if (levels > 0) {
            work(levels - 1);
            return;
        }
        for (int round = 0; round < ROUNDS; round++) {
            if (round % 3 == 0)
                second(round % 37);
            else
                first(round % 37);
        }
    }

    public static void main(String[] args) throws Exception {
        ThreadFactory factory = Contexts.factory(args.length > 0);
        for (int wave = 0; wave < WAVES; wave++) {
            Thread[] threads = new Thread[THREADS];
            for (int i = 0; i < THREADS; i++) {
                threads[i] = factory.newThread(() -> work(4));
                threads[i].start();
            }
            for (Thread thread : threads) thread.join();
        }
    }
}
