/**
 * Stuck (NAME DEPTH TAKER)...: each thread is blocked with so many frames, and holds a Key that it
 * took in `outer` or `inner`. Those whose names end with ! are interrupted, and
 * then so is the main thread, which holds the Wall.
 */
public class Stuck extends Thread {
    static class Key {}

    static class Wall {}

    static final Wall WALL = new Wall();
    final int frames;
    final String taker;

    Stuck(String name, int frames, String taker) {
        super(name);
        this.frames = frames;
        this.taker = taker;
    }

    @Override
    public void run() {
        outer();
    }

    void outer() {
        synchronized (taker.equals("outer") ? new Key() : new Object()) {
            inner();
        }
    }

    void inner() {
        synchronized (taker.equals("inner") ? new Key() : new Object()) {
            down(frames - 3);
        }
    }

    void down(int left) {
        if (left > 1) {
            down(left - 1);
        }
        synchronized (WALL) {
            Kit.stay();
        }
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        new Key();
        synchronized (WALL) {
            for (int i = 0; i < args.length; i += 3) {
                Thread thread = new Stuck(args[i], Integer.parseInt(args[i + 1]), args[i + 2]);
                thread.start();
                Kit.await(thread, State.BLOCKED);
                if (args[i].endsWith("!")) {
                    thread.interrupt();
                }
            }
            if (String.join("", args).contains("!")) {
                currentThread().interrupt();
            }
            System.exit(0);
        }
    }
}
