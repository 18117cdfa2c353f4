import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicLongArray;

/**
 * Bank URL...: four threads deposit into accounts, in each of the databases in turn, and check
 * every answer. A wrong one ends the program with status 1. Each line of stdin gets the number of
 * requests so far, and the nanoseconds spent waiting for each database.
 */
public class Bank {
    static final int ACCOUNTS = 100;
    static final AtomicLong REQUESTS = new AtomicLong();
    static AtomicLongArray waited;

    static void expect(long found, long right) {
        if (found != right) {
            throw new IllegalStateException(found + " in place of " + right);
        }
        REQUESTS.incrementAndGet();
    }

    static void deposit(Connection connection, String table, int id, int cents, long sum)
        throws SQLException {
        String add = "UPDATE " + table + " SET cents = cents + ? WHERE id = ?";
        String total = "SELECT SUM(cents) FROM " + table + " WHERE id <= ?";
        try (PreparedStatement update = connection.prepareStatement(add);
             PreparedStatement query = connection.prepareStatement(total)) {
            update.setInt(1, cents);
            update.setInt(2, id);
            expect(update.executeUpdate(), 1);
            query.setInt(1, id);
            ResultSet answer = query.executeQuery();
            answer.next();
            expect(answer.getLong(1), sum);
        }
    }

    /** One connection's work, so that the server's threads come and go too. */
    static void visit(String[] urls, String table, long[] balances, Random random)
        throws SQLException {
        Connection[] connections = new Connection[urls.length];
        for (int i = 0; i < urls.length; i++) {
            connections[i] = DriverManager.getConnection(urls[i]);
        }
        for (int turn = 0; turn < 2000; turn++) {
            int id = random.nextInt(ACCOUNTS);
            int cents = random.nextInt(1000);
            balances[id] += cents;
            long sum = Arrays.stream(balances, 0, id + 1).sum();
            for (int i = 0; i < urls.length; i++) {
                long start = System.nanoTime();
                deposit(connections[i], table, id, cents, sum);
                waited.addAndGet(i, System.nanoTime() - start);
            }
        }
        for (Connection connection : connections) {
            connection.close();
        }
    }

    static void teller(String[] urls, String table) {
        long[] balances = new long[ACCOUNTS];
        Random random = new Random(1);
        try {
            while (true) {
                visit(urls, table, balances, random);
            }
        } catch (SQLException | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    public static void main(String[] urls) throws SQLException {
        waited = new AtomicLongArray(urls.length);
        for (String table : new String[] {"north", "east", "south", "west"}) {
            for (String url : urls) {
                try (Connection connection = DriverManager.getConnection(url);
                     Statement statement = connection.createStatement()) {
                    statement.execute("SET DB_CLOSE_DELAY -1");
                    statement.execute("CREATE TABLE " + table
                        + " (id INT PRIMARY KEY, cents BIGINT)"
                        + " AS SELECT x, 0 FROM SYSTEM_RANGE(0, " + (ACCOUNTS - 1) + ")");
                }
            }
            Thread thread = new Thread(() -> teller(urls, table));
            thread.setDaemon(true);
            thread.start();
        }
        System.out.print("ready\n");
        Scanner in = new Scanner(System.in, "UTF-8");
        for (int line = 1; in.hasNextLine(); line++) {
            in.nextLine();
            String times = waited.toString().replaceAll("[\\[\\],]", "");
            System.out.print(REQUESTS + " " + times + " done " + line + "\n");
        }
    }
}
