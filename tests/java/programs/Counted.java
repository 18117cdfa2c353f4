/** Methods and lines whose hits are easy to miscount. Tests find a line by its comment. */
public class Counted {
    static class Base {
        void add(String text) {}

        void add(long number) {}

        public void add(char letter) {}
    }

    /** Public, so that javac writes a bridge for the public method of Base. */
    public static class Cart extends Base {
        void add(int number) {}

        @Override
        void add(long number) {
            super.add(number);
        }
    }

    static int drain(int left) {
        while (left > 0) { // while
            left--;
        }
        return left;
    }

    /** Its jump back is not always taken, and each round makes a call of its own. */
    static void nest(int depth, int rounds) {
        do {
            if (depth > 0) {
                nest(depth - 1, 2);
            }
        } while (--rounds > 0);
    }

    static int sum(int a, int b) {
        return a + b;
    }

    static void lines() {
        for (int i = 0; i < 3; i++) { // for
            sum( // call
                sum(i, 1), sum(i, 2));
            new Object() {}.hashCode(); // anonymous
        }
    }

    public static void main(String[] args) {
        drain(5);
        drain(0);
        nest(1, 3);
        lines();
        Cart cart = new Cart();
        cart.add(1);
        cart.add("two");
        cart.add(3L);
        cart.add('4');
        new Base().add("not to a cart");
        for (int i = 0; i < 1000; i++) {
            Math.sqrt(i);
            Math.nextDown((float) i);
        }
    }
}
