import java.lang.ref.WeakReference;

/** Deaths that can be worked out on paper. test_elephantTracks.py has the answers. */
public class PaperDeaths {
    static final class Node {
        final int number;
        Node next;

        Node(int number, Node next) {
            this.number = number;
            this.next = next;
        }

        void touch() {}
    }

    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;
    }

    static final class Taker extends Thread {
        @Override
        public void run() {
            take();
        }
    }

    static final class Picky {
        Picky(Node node) {
            this(node.number);
        }

        Picky(int number) {
            throw new Failure();
        }
    }

    static Node root;
    static Node[] slots;
    static WeakReference<Node> weak;
    static int sum;

    static void step() {}

    static void list() {
        root = new Node(1, new Node(2, new Node(3, new Node(4, null))));
        step();
        root.next.next = null;
        step();
        root = null;
    }

    static void cycle() {
        root = new Node(1, new Node(2, null));
        root.next.next = root;
        step();
        root = root.next;
        step();
        root = null;
    }

    static void clearedStatic() {
        root = new Node(1, null);
        step();
        root = null;
        step();
    }

    static void arraySlot() {
        slots = new Node[] {new Node(1, null), new Node(2, null)};
        step();
        slots[0] = slots[1];
        step();
        slots[1] = null;
        step();
        slots = null;
    }

    static void lastUse() {
        Node local = new Node(1, new Node(2, null));
        step();
        sum += local.number;
        step();
        new Node(3, null).touch();
        step();
    }

    static void weakReferent() {
        root = new Node(1, null);
        weak = new WeakReference<>(root);
        step();
        root = null;
        step();
    }

    static void thrower(Node node) {
        throw new Failure();
    }

    static void relay(Node node) {
        thrower(new Node(2, null));
        sum += node.number;
    }

    static void unwinding() {
        try {
            relay(new Node(1, null));
        } catch (Failure failure) {
            step();
        }
    }

    static void failedConstructor() {
        try {
            new Picky(new Node(1, null));
        } catch (Failure failure) {
            step();
        }
    }

    static void take() {
        Node mine = root;
        root = null;
        step();
        sum += mine.number;
    }

    static void handOver() throws InterruptedException {
        root = new Node(1, new Node(2, null));
        Taker taker = new Taker();
        taker.start();
        taker.join();
        step();
    }

    public static void main(String[] args) throws InterruptedException {
        list();
        cycle();
        clearedStatic();
        arraySlot();
        lastUse();
        weakReferent();
        unwinding();
        failedConstructor();
        handOver();
    }
}
