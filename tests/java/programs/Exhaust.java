/** Fills the heap with exactly 1000 Marks and any number of Links, twice, and recovers. */
public class Exhaust {
    static class Mark {}

    static class Link {
        final long[] load = new long[1000];
        Link next;
    }

    static Mark[] marks;
    static Link head;
    static int recovered;

    static void grow() {
        Link link = new Link();
        link.next = head;
        head = link;
    }

    static void fill() {
        marks = new Mark[1000];
        for (int i = 0; i < marks.length; i++) {
            marks[i] = new Mark();
        }
        while (marks != null) {
            grow();
        }
    }

    static void recover() {
        marks = null;
        head = null;
        recovered++;
    }

    public static void main(String[] args) {
        for (int i = 0; i < 2; i++) {
            try {
                fill();
            } catch (OutOfMemoryError e) {
                recover();
            }
        }
        System.out.println("recovered " + recovered);
    }
}
