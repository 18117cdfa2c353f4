/** H2's TCP server, on a free port of the loopback interface, until stdin ends. */
public class Database {
    public static void main(String[] args) throws Exception {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        Class<?> type = Class.forName("org.h2.tools.Server");
        Object options = new String[] {"-tcpPort", "0", "-tcpDaemon", "-ifNotExists"};
        Object server = type.getMethod("createTcpServer", String[].class).invoke(null, options);
        type.getMethod("start").invoke(server);
        System.out.print(type.getMethod("getPort").invoke(server) + " ready\n");
        System.in.read();
    }
}
