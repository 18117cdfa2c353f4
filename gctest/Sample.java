import java.util.HashMap;
import java.util.Map;

/** A price service whose pauses are short, but for a few. */
public class Sample {
    static final Map<Integer, String> PRICES = new HashMap<>();
    static volatile byte[] response;

    static void serve(int request) {
        response = new byte[2000 + PRICES.get(request % PRICES.size()).length()];
    }

    static void tidyUp() {
        response = null;
        System.gc();
    }

    public static void main(String[] args) {
        for (int i = 0; i < 300_000; i++) {
            PRICES.put(i, i + " cents");
        }
        for (int request = 1; request <= 1_500_000; request++) {
            serve(request);
            if (request % 500_000 == 0) {
                tidyUp();
            }
        }
    }
}
