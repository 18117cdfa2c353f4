import java.util.concurrent.Semaphore;

/** Orders QUANTITY NUMBER BIG WORD: calls each of its methods. A check watches one of them. */
public class Orders {
    static final Semaphore INSIDE = new Semaphore(0);
    static final Semaphore[] GO = {new Semaphore(0), new Semaphore(0)};

    static String complain(String method) {
        System.out.println("ERROR: the agent has run the program's " + method);
        return "";
    }

    static class Goods { private int quantity; }

    static class Order extends Goods {
        Order(int quantity) {
            super.quantity = quantity;
        }

        @Override
        public String toString() {
            return complain("toString");
        }
    }

    @SuppressWarnings("serial")
    static class Refused extends RuntimeException {
        final String detailMessage = "a field that only has the same name";

        Refused(String message) {
            super(message);
        }

        @Override
        public String getMessage() {
            return complain("getMessage");
        }
    }

    static int total(String customer, Order order, int cents) {
        cents *= ((Goods) order).quantity;
        return cents;
    }

    Order total(int[] numbers, Object nothing, float skipped, boolean isNew) {
        return new Order(numbers[0]);
    }

    static void total() {}

    static long weigh(int before, long grams, int after) {
        return grams + before + after;
    }

    static int refuse(String message, int depth) {
        if (depth == 0) {
            throw new Refused(message);
        }
        try {
            return refuse(message, depth - 1);
        } catch (Refused e) {
            if (depth == 1) {
                throw e;
            }
            return depth;
        }
    }

    /** Returns cents + depth. On the way it changes its arguments, and has an inner call fail. */
    static int split(Order order, int depth, int cents) {
        if (depth < 0) {
            throw new Refused(null);
        }
        ((Goods) order).quantity++;
        try {
            return split(order, --depth, cents) + 1;
        } catch (Refused e) {
            return cents;
        }
    }

    static int split(int turn, int cents) {
        INSIDE.release();
        GO[turn].acquireUninterruptibly();
        return cents;
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        int quantity = Integer.parseInt(args[0]);
        int number = Integer.parseInt(args[1]);
        total(args[3], new Order(quantity), number);
        new Orders().total(new int[] {number}, null, 1, true);
        total();
        weigh(quantity, Long.parseLong(args[2]), number);
        refuse(args[3], 2);
        refuse(null, 2);
        split(new Order(quantity), 3, number);

        // Two calls overlap, and the one that began first ends first.
        Thread[] threads = new Thread[2];
        for (int i = 0; i < 2; i++) {
            int turn = i;
            threads[i] = Kit.start(args[3] + i, () -> split(turn, number + 5 + turn));
            INSIDE.acquireUninterruptibly();
        }
        for (int i = 0; i < 2; i++) {
            GO[i].release();
            Kit.await(threads[i], Thread.State.TERMINATED);
        }
    }
}
