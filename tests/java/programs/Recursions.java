import java.util.function.BiConsumer;

/** Prints how deep each of a few recursions can go, once the JIT has compiled it. */
public class Recursions {
    static Object kept;

    static int length(int n) {
        return n == 0 ? 0 : 1 + length(n - 1);
    }

    static final class Node {
        final Node next;

        Node(Node next) {
            this.next = next;
        }

        int accept(Visitor visitor) {
            return visitor.visit(this);
        }

        int size() {
            return next == null ? 1 : 1 + next.size();
        }
    }

    static Node build(int n) {
        return new Node(n == 0 ? null : build(n - 1));
    }

    static int visit(int n, StringBuilder text) {
        if (n == 0)
            return text.length();
        text.setLength(0);
        text.append('x');
        return visit(n - 1, text) + Math.abs(n) + text.charAt(0);
    }

    interface Visitor {
        int visit(Node node);
    }

    static class Counter implements Visitor {
        @Override
        public int visit(Node node) {
            return node.next == null ? 1 : 1 + node.next.accept(this);
        }
    }

    /** For minst. */
    public static class Hook implements BiConsumer<String, String> {
        @Override
        public void accept(String className, String methodName) {}
    }

    interface Recursion {
        void run(int n);
    }

    static boolean fits(Recursion recursion, int n) {
        try {
            recursion.run(n);
            return true;
        } catch (StackOverflowError e) {
            return false;
        }
    }

    /** To within 2%, from below: an overflow may send compiled code back to the interpreter. */
    static int deepest(Recursion recursion) {
        for (int i = 0; i < 3000; i++) recursion.run(10);
        int n = 500;
        while (fits(recursion, n + n / 50)) n += n / 50;
        return n;
    }

    static Node[] nodes = new Node[100_000];

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < nodes.length; i++) nodes[i] = new Node(i == 0 ? null : nodes[i - 1]);
        StringBuilder text = new StringBuilder();
        Thread thread = new Thread(null, () -> {
            System.out.println("length " + deepest(n -> length(n)));
            System.out.println("size " + deepest(n -> nodes[n].size()));
            System.out.println("build " + deepest(n -> kept = build(n)));
            System.out.println("visit " + deepest(n -> visit(n, text)));
            System.out.println("accept " + deepest(n -> nodes[n].accept(new Counter())));
        }, "recursions", 400 << 10);
        thread.start();
        thread.join();
    }
}
