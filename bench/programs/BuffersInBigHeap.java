import java.io.IOException;
import java.nio.ByteBuffer;

/** TimedHeap, and as many small direct buffers as the second argument says. */
public class BuffersInBigHeap {
    static ByteBuffer[] buffers;

    public static void main(String[] args) throws IOException {
        buffers = new ByteBuffer[Integer.parseInt(args[1])];
        for (int i = 0; i < buffers.length; i++) buffers[i] = ByteBuffer.allocateDirect(64);
        TimedHeap.main(args);
    }
}
