import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import org.apache.catalina.Context;
import org.apache.catalina.core.StandardContext;
import org.apache.catalina.startup.Tomcat;

/** Tomcat on a free port of the loopback address. A line of input deploys the shop anew. */
public class Server {
    static Context deploy(Tomcat tomcat, String directory) {
        StandardContext context = new StandardContext();
        context.setPath("/shop");
        context.setDocBase(new File(directory).getAbsolutePath());
        context.addLifecycleListener(new Tomcat.FixContextListener());
        Tomcat.addServlet(context, "shop", "shop.Shop").addMapping("/*");
        tomcat.getHost().addChild(context);
        return context;
    }

    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setSilent(true);
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        Context shop = deploy(tomcat, args[0]);
        tomcat.start();
        System.out.println("port " + tomcat.getConnector().getLocalPort() + "\nready");
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        for (int count = 1; in.readLine() != null; count++) {
            tomcat.getHost().removeChild(shop);
            shop = deploy(tomcat, args[0]);
            System.out.println("done " + count);
        }
        System.exit(0);
    }
}
