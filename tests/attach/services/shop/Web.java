package shop;

import java.io.IOException;
import java.net.InetSocketAddress;
import javax.servlet.http.HttpServlet;
import javax.servlet.http.HttpServletRequest;
import javax.servlet.http.HttpServletResponse;
import org.eclipse.jetty.server.Server;
import org.eclipse.jetty.servlet.ServletContextHandler;

/**
 * Jetty with one servlet, on the port that is its argument. A request's path names a fault, the
 * checkout, or a part of the catalog.
 */
@SuppressWarnings("serial")
public class Web extends HttpServlet {
    private final Catalog catalog = new Catalog();

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
        String path = request.getPathInfo().substring(1);
        if (path.equals("checkout"))
            Checkout.serve();
        else if (path.equals("browse"))
            catalog.browse();
        else if (path.equals("upload"))
            catalog.upload();
        else
            Faults.serve(path);
        response.setContentLength(1);
        response.getWriter().print("$");
    }

    public static void main(String[] args) throws Exception {
        Server server = new Server(new InetSocketAddress("127.0.0.1", Integer.parseInt(args[0])));
        new ServletContextHandler(server, "/").addServlet(Web.class, "/*");
        server.start();
        server.join();
    }
}
