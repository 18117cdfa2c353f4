import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * Buffers (CAPACITY USED)...: keeps a direct buffer for each pair, with its position at USED, and a
 * heap buffer like it. Of each direct buffer it also keeps an empty slice and three others, which
 * overlap and together cover the bytes from USED on.
 */
public class Buffers {
    static final List<ByteBuffer> KEPT = new ArrayList<>();

    static void keepSlice(ByteBuffer buffer, int from, int to) {
        buffer.limit(to).position(from);
        KEPT.add(buffer.slice());
        buffer.clear();
    }

    static void fill(int[] numbers) {
        for (int i = 0; i < numbers.length; i += 2) {
            int capacity = numbers[i], used = numbers[i + 1], quarter = (capacity - used) / 4;
            ByteBuffer buffer = ByteBuffer.allocateDirect(capacity);
            keepSlice(buffer, used + 2 * quarter, capacity);
            keepSlice(buffer, used, used + 3 * quarter);
            keepSlice(buffer, used + quarter, used + quarter + 1);
            keepSlice(buffer, used / 2, used / 2);
            for (ByteBuffer kept : new ByteBuffer[] {buffer, ByteBuffer.allocate(capacity)}) {
                kept.position(used);
                KEPT.add(kept);
            }
        }
    }

    public static void main(String[] unused) {
        fill(Kit.numbers(Kit.arguments(), 0));
        System.gc();
    }
}
