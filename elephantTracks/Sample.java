/** Builds a list, cuts it in the middle, and drops the rest. When does each node die? */
public class Sample {
    static final class Node {
        Node next;

        Node(Node next) {
            this.next = next;
        }
    }

    static Node list;

    static void build() {
        list = new Node(new Node(new Node(new Node(null))));
    }

    static void cut() {
        list.next.next = null;
    }

    static void drop() {
        list = null;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 10000; i++) {
            build();
            cut();
            drop();
        }
    }
}
