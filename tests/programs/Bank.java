import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Random;
import java.util.Scanner;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Bank URL: four threads deposit into accounts in a database, and check every answer. A wrong one
 * ends the program with status 1. Each line of stdin gets the number of requests so far.
 */
public class Bank {
    static final int ACCOUNTS = 100;
    static final AtomicLong REQUESTS = new AtomicLong();

    static void expect(long found, long right) {
        if (found != right) {
            throw new IllegalStateException(found + " in place of " + right);
        }
        REQUESTS.incrementAndGet();
    }

    /** One connection's work, so that the server's threads come and go too. */
    static void visit(Connection connection, String table, long[] balances, Random random)
        throws SQLException {
        PreparedStatement deposit =
            connection.prepareStatement("UPDATE " + table + " SET cents = cents + ? WHERE id = ?");
        PreparedStatement total =
            connection.prepareStatement("SELECT SUM(cents) FROM " + table + " WHERE id <= ?");
        for (int i = 0; i < 2000; i++) {
            int id = random.nextInt(ACCOUNTS);
            int cents = random.nextInt(1000);
            balances[id] += cents;
            deposit.setInt(1, cents);
            deposit.setInt(2, id);
            expect(deposit.executeUpdate(), 1);

            long sum = 0;
            for (int j = 0; j <= id; j++) {
                sum += balances[j];
            }
            total.setInt(1, id);
            try (ResultSet answer = total.executeQuery()) {
                answer.next();
                expect(answer.getLong(1), sum);
            }
        }
    }

    static void teller(String url, String table) {
        long[] balances = new long[ACCOUNTS];
        Random random = new Random(1);
        try {
            while (true) {
                try (Connection connection = DriverManager.getConnection(url)) {
                    visit(connection, table, balances, random);
                }
            }
        } catch (SQLException | RuntimeException e) {
            e.printStackTrace();
            System.exit(1);
        }
    }

    public static void main(String[] args) throws SQLException {
        try (Statement statement = DriverManager.getConnection(args[0]).createStatement()) {
            for (String table : new String[] {"north", "east", "south", "west"}) {
                statement.execute("CREATE TABLE " + table + " (id INT PRIMARY KEY, cents BIGINT) "
                    + "AS SELECT x, 0 FROM SYSTEM_RANGE(0, " + (ACCOUNTS - 1) + ")");
                Thread thread = new Thread(() -> teller(args[0], table));
                thread.setDaemon(true);
                thread.start();
            }
        }
        System.out.print("ready\n");
        Scanner in = new Scanner(System.in, "UTF-8");
        for (int line = 1; in.hasNextLine(); line++) {
            in.nextLine();
            System.out.print(REQUESTS + " done " + line + "\n");
        }
    }
}
