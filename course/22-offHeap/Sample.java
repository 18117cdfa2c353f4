import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** Keeps 100 MB in direct buffers, of which the heap shows next to nothing. */
public class Sample {
    static final List<ByteBuffer> FRAMES = new ArrayList<>();

    public static void main(String[] args) {
        for (int i = 0; i < 100; i++) FRAMES.add(ByteBuffer.allocateDirect(1_000_000));
    }
}
