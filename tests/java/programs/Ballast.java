import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** A leak of 5000 in one map, beside a far larger one. With an argument, main holds three more. */
public class Ballast {
    static class Leak {}

    static final Map<Integer, Object> LARGE = new HashMap<>();
    static final Map<Integer, Object> LEAKY = new HashMap<>();

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1_050_000; i++) LARGE.put(i, "");
        for (int i = 0; i < 5000; i++) LEAKY.put(i, new Leak());
        List<Leak> own = new ArrayList<>();
        for (int i = 0; i < 3 * args.length; i++) own.add(new Leak());
        System.out.println("ready");
        System.in.read();
        System.out.println(own.size());
    }
}
