package shop;

import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Three leaks: a cache, a queue that has every second of the cache's pages, and direct buffers. */
public class Catalog {
    static final int PAGES = 20_000, PICTURES = 200;

    static class Page { final byte[] text = new byte[4000]; }

    final Map<Integer, Page> cache = new HashMap<>();
    final Queue<Page> toIndex = new ConcurrentLinkedQueue<>();
    final Queue<ByteBuffer> pictures = new ConcurrentLinkedQueue<>();
    private int requests;

    /** Adds pages until the cache has them all, and from then on only reads them. */
    synchronized void browse() {
        for (int i = 0; i < 100; i++) {
            int number = 1000 + requests++ % PAGES;
            if (cache.containsKey(number))
                continue;
            Page page = new Page();
            cache.put(number, page);
            if (number % 2 == 0)
                toIndex.add(page);
        }
    }

    synchronized void upload() {
        if (pictures.size() < PICTURES)
            pictures.add(ByteBuffer.allocateDirect(500_000));
    }
}
