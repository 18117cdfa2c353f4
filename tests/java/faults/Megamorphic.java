// Megamorphic calls, or Megamorphic copies: a second of CPU time, nearly all of it in the JVM's stubs
// under the method of that name.
import java.util.function.IntSupplier;

public class Megamorphic {
    static final IntSupplier[] ALL = {() -> 1, () -> 2, () -> 3, () -> 4};
    static final byte[] BYTES = new byte[1 << 16];
    static volatile int sink;

    static void calls() { int sum = 0; for (int i = 0; i < 100_000; i++) sum += ALL[i & 3].getAsInt(); sink = sum; }
    static void copies() { for (int i = 0; i < 100; i++) System.arraycopy(BYTES, 1, BYTES, 0, BYTES.length - 1); }

    public static void main(String[] args) {
        for (long end = Splits.cpu() + 1_000_000_000L; Splits.cpu() < end;)
            if (args[0].equals("calls")) calls(); else copies();
    }
}
