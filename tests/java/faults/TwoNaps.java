// Sleeps three times as long in database as in cache, and uses next to no CPU time in between.
public class TwoNaps {
    static void cache() throws Exception { Thread.sleep(100); }
    static void database() throws Exception { Thread.sleep(300); }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 5; i++) {
            cache();
            database();
        }
    }
}
