import java.io.BufferedInputStream;
import java.io.BufferedReader;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.LongAdder;

/**
 * Eight clients of a service on this machine. Arguments: jetty or zookeeper, the port, and a
 * client's pause between requests in ms. Each line of stdin names the fault to ask for from now on,
 * and is answered with the number of requests so far.
 */
public class Load {
    static final LongAdder REQUESTS = new LongAdder();
    static volatile String fault = "none";

    final Socket socket;
    final DataInputStream in;

    Load(int port) throws IOException {
        socket = new Socket(InetAddress.getByName("127.0.0.1"), port);
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
    }

    static byte[] bytes(String text) {
        return text.getBytes(StandardCharsets.UTF_8);
    }

    void askJetty() throws IOException {
        socket.getOutputStream().write(bytes("GET /" + fault + " HTTP/1.1\r\nHost: shop\r\n\r\n"));
        while (in.readByte() != '$') {
        }
    }

    /** ZooKeeper's messages begin with their length. An int stands for itself, a text for both. */
    void send(Object... fields) throws IOException {
        ByteBuffer message = ByteBuffer.allocate(100).putInt(0);
        for (Object field : fields) {
            if (field instanceof Integer)
                message.putInt((Integer) field);
            else
                message.putInt(((String) field).length()).put(bytes((String) field));
        }
        message.putInt(0, message.position() - 4);
        socket.getOutputStream().write(message.array(), 0, message.position());
        in.readFully(new byte[in.readInt()]);
    }

    void askZooKeeper() throws IOException {
        int getChildren = 8, login = 100, loginId = -4, noWatch = 0;
        send(1, getChildren, "/", noWatch);
        if (!fault.equals("none"))
            send(loginId, login, 0, "shop", fault);
    }

    void run(boolean isJetty, int pause) {
        try {
            if (!isJetty) // version, last transaction, timeout, session and password
                send(0, 0, 0, 600_000, 0, 0, "");
            while (true) {
                if (isJetty)
                    askJetty();
                else
                    askZooKeeper();
                REQUESTS.increment();
                if (pause > 0 && (fault.equals("none") || fault.equals("deadlock")))
                    Thread.sleep(pause);
            }
        } catch (IOException | InterruptedException e) {
            e.printStackTrace();
        }
    }

    public static void main(String[] args) throws IOException {
        for (int i = 0; i < 8; i++) {
            Load client = new Load(Integer.parseInt(args[1]));
            Thread thread =
                new Thread(() -> client.run(args[0].equals("jetty"), Integer.parseInt(args[2])));
            thread.setDaemon(true);
            thread.start();
        }
        BufferedReader lines = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (String line; (line = lines.readLine()) != null;) {
            fault = line;
            System.out.println(REQUESTS.sum());
        }
    }
}
