package shop;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;

/** Rendering always costs most. Once the blacklist has grown, searching it costs half as much. */
@SuppressWarnings("serial")
public class Shop extends HttpServlet {
    static volatile int blacklisted = 10, one = 1;
    static volatile long sink;

    static void render() {
        long x = 1;
        for (long i = 0; i < 4000000; i += one) x = x * 31 + (x >>> 7);
        sink = x;
    }

    static void searchBlacklist() {
        long x = 1;
        for (long i = 0, end = blacklisted; i < end; i += one) x = x * 31 + (x >>> 7);
        sink = x;
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
        if ("grow".equals(request.getParameter("coupon")))
            blacklisted = 2000000;
        searchBlacklist();
        render();
        response.getWriter().print(100);
    }
}
