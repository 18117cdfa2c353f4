/** Parts N...: initialises these parts. Part N has N methods, with its constructor. */
public class Parts {
    static class P1 {}

    static class P2 {
        void a() {}
    }

    static class P3 {
        void a() {}
        static void b() {}
    }

    static class P4 {
        void a() {}
        void b() {}
        native void c();
    }

    public static void main(String[] args) throws Exception {
        for (String number : args) {
            Class.forName("Parts$P" + number);
        }
    }
}
