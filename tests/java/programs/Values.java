import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.*;
import java.util.concurrent.*;

/** Values for the printer, and for paths and conditions. With no argument, it obeys stdin. */
public class Values {
    enum Status {
        OPEN,
        PAID {}
    }

    static class Party { long id = 1; }

    static class Customer extends Party {
        long id = Long.MAX_VALUE;
        String name, password = "hunter2";

        @Override
        public String toString() {
            throw new AssertionError("the program's code ran");
        }
    }

    static class Order {
        Customer customer;
        Status status;
        BigDecimal total;
        List<Integer> lines;
        Object any;
    }

    static class Account {
        int balance;
        String apiToken;
    }

    static class Declined extends Exception {
        static final long serialVersionUID = 1;
        int code = 51;

        Declined(String message) {
            super(message);
        }
    }

    static void see(String name, Object value) {}

    /** The name is what Java itself makes of the value. */
    static void same(Object value) {
        see("=" + value, value);
    }

    static <T extends Collection<Integer>> T fill(T collection, int size) {
        for (int i = 0; i < size; i++) collection.add(i);
        return collection;
    }

    static <T extends Map<? super Integer, ? super Integer>> T fill(T map, int size) {
        for (int i = size; i > 0; i--) map.put(i, -i);
        return map;
    }

    /** List.of and the like, where the JDK has them. */
    static void of(Class<?> type, Object... items) throws Exception {
        Class<?>[] parameters = new Class<?>[ items.length ];
        Arrays.fill(parameters, Object.class);
        if (!System.getProperty("java.version").startsWith("1."))
            same(type.getMethod("of", parameters).invoke(null, items));
    }

    static void jdk() throws Exception {
        String numbers = "0 0.00 -12.50 1E+3 1.5E-7 0.000001 -9223372036854775808 "
            + "123456789012345678901234567890.000000001 1000000000000000000000000000";
        for (String number : numbers.split(" ")) {
            same(new BigDecimal(number));
            same(new BigDecimal(number).unscaledValue());
        }
        same(new StringBuilder("caf\u00e9"));
        same(new StringBuffer("\u20ac5"));
        for (int size : new int[] {0, 1, 7}) {
            List<Integer> list = fill(new ArrayList<Integer>(), size);
            Map<Integer, Integer> map = fill(new HashMap<Integer, Integer>(), size);
            Object[] all = {list, map, new LinkedList<>(list), new Vector<>(list),
                new CopyOnWriteArrayList<>(list), new CopyOnWriteArraySet<>(list),
                new PriorityQueue<>(list), new HashSet<>(list), new LinkedHashSet<>(list),
                new TreeSet<>(list), Arrays.asList(list.toArray()), new TreeMap<>(map),
                Collections.unmodifiableList(Collections.synchronizedList(list)),
                Collections.synchronizedMap(Collections.unmodifiableMap(map)), map.keySet(),
                fill(new LinkedHashMap<Integer, Integer>(), size), new Hashtable<>(map),
                new ConcurrentHashMap<>(map), new IdentityHashMap<>(map),
                fill(new Properties(), size), fill(ConcurrentHashMap.<Integer>newKeySet(), size)};
            for (Object collection : all) same(collection);
        }
        same(fill(new ArrayList<Integer>(), 9).subList(2, 8).subList(1, 3));
        for (Queue<Integer> queue : Arrays.<Queue<Integer>>asList(
                 new ArrayDeque<Integer>(4), new ArrayBlockingQueue<Integer>(4))) {
            fill(queue, 3);
            for (int i = 0; i < 6; i++) queue.add(queue.remove());
            same(queue);
        }
        Map<Long, Integer> colliding = new ConcurrentHashMap<>(100);
        for (long i = 0; i < 10; i++) colliding.put(i << 32 | i, 0);
        Map<Status, Integer> byStatus = new EnumMap<>(Status.class);
        byStatus.put(Status.PAID, null);
        for (Object value : new Object[] {colliding, new HashMap<>(colliding), byStatus,
                 EnumSet.of(Status.PAID), Collections.emptyList(), Collections.emptySet(),
                 Collections.emptyMap(), Collections.singleton(1), Collections.singletonList(null),
                 Collections.singletonMap(1, 2)})
            same(value);
        for (Class<?> type : new Class<?>[] {List.class, Set.class}) {
            of(type);
            of(type, 1);
            of(type, 1, 2);
            of(type, 1, 2, 3);
        }
        of(Map.class, 1, 2);
        of(Map.class, 1, 2, 3, 4);

        see("boxes", new Object[] {true, (byte) 1, 'c', (short) 2, 3, 4L, 0.5f, 0.25, Status.PAID});
        see("thrown", new Declined("no funds"));
        see("huge", fill(new ArrayList<Integer>(), 100000));
        Map<Integer, Integer> sparse = new HashMap<>(1 << 22);
        sparse.put(1 << 15, 1);
        see("sparse", sparse);
        see("long", BigInteger.TEN.pow(300));
    }

    static void text() {
        see("order", order(1));
        see("customer", order(1).customer);
        see("thrown", new Declined("no funds").initCause(new Error()));
        Map<String, String> settings = new TreeMap<>();
        settings.put("db.PassWord", "hunter2");
        settings.put("user", "ada");
        see("settings", settings);
        see("entry", settings.entrySet().iterator().next());
        List<Object> loop = new ArrayList<>();
        loop.add(loop);
        see("loop", loop);
        see("bytes", new byte[11]);
        Object wide = 0;
        for (int i = 0; i < 20; i++) wide = Collections.nCopies(10, wide).toArray();
        see("wide", wide);
    }

    static Order order(int n) {
        Order order = new Order();
        if (n > 0) {
            order.customer = new Customer();
            order.customer.id -= n;
            order.customer.name = "no " + n;
        }
        order.status = n % 2 == 0 ? Status.OPEN : Status.PAID;
        order.total = BigDecimal.valueOf(n * 150, 2);
        order.lines = n < 3 ? fill(new ArrayList<Integer>(), n)
                            : Collections.unmodifiableList(fill(new LinkedList<Integer>(), n));
        order.any = n < 2 ? (Object) n : order.customer;
        return order;
    }

    static void charge(int n, Order order, float rate, char grade, boolean odd, String secret) {}

    static void orders() {
        for (int n = 0; n < 5; n++)
            charge(n, order(n), n / 10f, (char) ('a' + n), n % 2 == 1, "hunter2");
    }

    static void accounts() {
        Account account = new Account();
        account.balance = 10;
        account.balance = 20;
        account.apiToken = "hunter2";
    }

    static void debit(int amount, int pin) throws Declined {
        throw new Declined("only " + amount);
    }

    static void pay(int amount) throws Declined {
        try {
            debit(amount, 1234);
        } catch (Declined e) {
            if (amount == 1)
                throw e;
        }
    }

    static void decline(int amount) {
        try {
            pay(amount);
        } catch (Declined e) {
            // the last handler
        }
    }

    static void declines() {
        for (int amount = 1; amount <= 4; amount++) decline(amount);
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            Values.class.getDeclaredMethod(args[0]).invoke(null);
            return;
        }
        System.out.println("ready");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in));
        int done = 0;
        for (String line; (line = in.readLine()) != null;) {
            if (line.equals("orders"))
                orders();
            else
                decline(Integer.parseInt(line));
            System.out.println("done " + ++done);
        }
    }
}
