import java.util.ArrayList;
import java.util.List;

/** Serves requests, and never forgets every tenth reply. */
public class Sample {
    static final List<byte[]> HISTORY = new ArrayList<>();

    static void serve(int number) {
        StringBuilder request = new StringBuilder("GET /page/").append(number);
        byte[] reply = new byte[1000];
        reply[0] = (byte) request.length();
        if (number % 10 == 0) {
            HISTORY.add(reply);
        }
    }

    public static void main(String[] args) {
        for (int number = 0; number < 5000; number++) {
            serve(number);
        }
    }
}
