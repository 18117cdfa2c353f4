import java.util.HashMap;
import java.util.Map;

/** Serves requests, and allocates in three places. Only one of them leaks. */
public class Sample {
    static final Map<Object, byte[]> CACHE = new HashMap<>();
    static volatile byte[] response;

    /** Has no equals, so the cache never finds a page again. */
    static class Key {
        final int page;

        Key(int page) {
            this.page = page;
        }
    }

    static byte[] render(int page) {
        return new byte[2000];
    }

    static byte[] encode(byte[] page) {
        return new byte[page.length * 4];
    }

    static void serve(int page) {
        Key key = new Key(page);
        if (!CACHE.containsKey(key)) {
            CACHE.put(key, render(page));
        }
        response = encode(CACHE.get(key));
    }

    public static void main(String[] args) {
        for (int i = 0; i < 20000; i++) {
            serve(i % 10);
        }
    }
}
