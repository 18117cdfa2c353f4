/** A chain of small methods, for the JIT to inline into each other. */
public class Hot {
    static int step1(int[] a) {
        return a[1] + step2(a);
    }
    static int step2(int[] a) {
        return a[2] + step3(a);
    }
    static int step3(int[] a) {
        return a[3] + step4(a);
    }
    static int step4(int[] a) {
        return a[4] + step40(a) + a[0];
    }
    static int step40(int[] a) {
        return a[5] + step400(a) + a[7];
    }
    static int step400(int[] a) {
        return a[6];
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        System.out.println(step1(new int[8]));
    }
}
