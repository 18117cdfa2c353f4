import java.util.ArrayList;
import java.util.List;

/** Closes its session, and yet the session is never collected. */
public class Sample {
    static class Session {}

    static class Listener { Session session; }

    static final List<Listener> LISTENERS = new ArrayList<>();
    static Session current;

    public static void main(String[] args) {
        current = new Session();
        Listener listener = new Listener();
        listener.session = current;
        LISTENERS.add(listener);
        current = null;
    }
}
