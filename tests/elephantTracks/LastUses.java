/** In each method, an object's last use looks much like one that needs no probe. */
public class LastUses {
    static final class Node {
        int number;

        void merged(Node other, boolean choice) {
            step();
            sum += (choice ? other : this).number;
            step();
        }

        void own() {
            sum += number;
            step();
        }
    }

    static final class Late {
        static int number;

        static {
            step();
        }
    }

    static int sum;

    static void step() {}

    static void afterCall(Node node) {
        step();
        sum += node.number;
        step();
    }

    static void afterInitialiser(Node node) {
        sum = Late.number + node.number;
        step();
    }

    static void inLoop(Node node, int turns) {
        while (node.number < turns--) {
            step();
        }
        step();
    }

    static void reassigned(Node first, Node second) {
        step();
        if (first != null && first != (first = second) && first != null) {
            step();
        }
    }

    static void replacedOnStack(Node first, Node second) {
        step();
        if (second != null && first != (first = second)) {
            step();
        }
    }

    static void inHandler(Node node, int[] none) {
        try {
            sum += none[0];
        } catch (NullPointerException e) {
            sum += node.number;
        }
        step();
    }

    static void arguments(Node a, long b, Node c, Node none, Node d, Node e) {
        step();
    }

    public static void main(String[] args) {
        new Node().merged(new Node(), true);
        new Node().own();
        afterCall(new Node());
        afterInitialiser(new Node());
        inLoop(new Node(), 2);
        reassigned(new Node(), new Node());
        replacedOnStack(new Node(), new Node());
        inHandler(new Node(), null);
        arguments(new Node(), 0, new Node(), null, new Node(), new Node());
    }
}
