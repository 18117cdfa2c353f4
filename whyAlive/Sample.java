import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Every second session is closed, and yet none is collected. */
public class Sample {
    static class Session { final long[] basket = new long[32]; }

    static class Prices { final List<Runnable> listeners = new ArrayList<>(); }

    static final Map<Integer, Session> OPEN = new HashMap<>();
    static final Prices PRICES = new Prices();

    public static void main(String[] args) {
        for (int id = 0; id < 100_000; id++) {
            Session session = new Session();
            OPEN.put(id, session);
            PRICES.listeners.add(() -> session.basket[0]++);
            if (id % 2 == 0)
                OPEN.remove(id);
        }
        System.out.println(OPEN.size() + " sessions are open");
    }
}
