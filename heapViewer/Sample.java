import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;

/** A web shop that keeps only its latest 100 sessions, or so it believes. */
public class Sample {
    static final Deque<Session> RECENT = new ArrayDeque<>();
    static final List<Runnable> ON_PRICE_CHANGE = new ArrayList<>();

    static class Session { final long[] basket = new long[32]; }

    static class BasketUpdater implements Runnable {
        final Session session;

        BasketUpdater(Session session) {
            this.session = session;
        }

        @Override
        public void run() {
            session.basket[0]++;
        }
    }

    static void visit() {
        Session session = new Session();
        ON_PRICE_CHANGE.add(new BasketUpdater(session));
        RECENT.add(session);
        if (RECENT.size() > 100) {
            RECENT.remove();
        }
    }

    /** The argument, if any, spreads the 20,000 visits over that many seconds. */
    public static void main(String[] args) throws InterruptedException {
        int seconds = args.length > 0 ? Integer.parseInt(args[0]) : 0;
        for (int i = 0; i < 20_000; i++) {
            visit();
            if (i % 200 == 0) {
                Thread.sleep(10L * seconds);
            }
        }
        System.out.println(RECENT.size() + " sessions kept");
    }
}
