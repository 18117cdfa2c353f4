package shop;

import jakarta.servlet.http.HttpServlet;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** A web application with four faults: a leak, a pinned loader, a deadlock and a lost exception. */
@SuppressWarnings("serial")
public class Shop extends HttpServlet {
    static class Receipt { final long[] lines = new long[100]; }

    static class Stock {}

    static final Map<Object, Receipt> RECENT = new ConcurrentHashMap<>();
    private final Stock stock = new Stock();
    private final ReentrantLock till = new ReentrantLock();
    private final CountDownLatch bothBegun = new CountDownLatch(2);

    @Override
    public void init() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> log("closed")));
    }

    static int discount(String coupon) {
        try {
            return Integer.parseInt(coupon);
        } catch (NumberFormatException e) {
            return 0;
        }
    }

    void meet() {
        for (bothBegun.countDown(); bothBegun.getCount() > 0;) Thread.yield();
    }

    void restock() {
        synchronized (stock) {
            meet();
            till.lock();
        }
    }

    void refund() {
        till.lock();
        meet();
        synchronized (stock) {
            till.unlock();
        }
    }

    @Override
    protected void doGet(HttpServletRequest request, HttpServletResponse response)
        throws IOException {
        if (request.getPathInfo().equals("/restock"))
            restock();
        if (request.getPathInfo().equals("/refund"))
            refund();
        RECENT.put(new Object(), new Receipt());
        response.getWriter().print(100 - discount(request.getParameter("coupon")));
    }
}
