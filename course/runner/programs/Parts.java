/**
 * Parts N...: initialises these parts, of which the last is then unloaded again. Part N has N
 * methods, with its constructor.
 */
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

    public static void main(String[] unused) throws Exception {
        String[] args = Kit.arguments();
        for (int i = 0; i < args.length; i++) {
            if (i < args.length - 1) {
                Class.forName("Parts$P" + args[i]);
            }
            Kit.loadApart("Parts$P" + args[i]);
        }
        System.gc();
    }
}
