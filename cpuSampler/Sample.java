import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;

/** Sends messages, beside a thread that waits for a connection which never comes. */
public class Sample {
    static long checksum(long x) {
        for (int i = 0; i < 900; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static long header(long x) {
        for (int i = 0; i < 100; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static long send(long count) {
        long x = 1;
        while (count-- > 0) x = header(checksum(x));
        return x;
    }

    static void listen() {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            socket.accept();
        } catch (IOException e) {
            System.out.println("Not listening: " + e);
        }
    }

    public static void main(String[] args) {
        Thread listener = new Thread(Sample::listen, "listener");
        listener.setDaemon(true);
        listener.start();
        long sum = 0;
        for (int i = 0; i < 1000; i++) sum += send(1000 + i);
        System.out.println(sum == 0 ? "Nothing sent" : "Messages sent");
    }
}
