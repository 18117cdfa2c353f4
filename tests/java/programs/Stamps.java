import java.util.concurrent.Exchanger;
import java.util.concurrent.locks.StampedLock;

/** Each line of input makes threads wait for a StampedLock and an Exchanger. One waits for ever. */
public class Stamps {
    static final StampedLock LOCK = new StampedLock(), NEVER = new StampedLock();
    static final Exchanger<Object> EXCHANGER = new Exchanger<>();

    static void write() {
        LOCK.unlockWrite(LOCK.writeLock());
    }

    static void read() {
        LOCK.unlockRead(LOCK.readLock());
    }

    static void exchange() {
        try {
            EXCHANGER.exchange(null);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void hang() {
        NEVER.writeLock();
    }

    public static void main(String[] args) throws Exception {
        NEVER.writeLock();
        Parks.parked(new Thread(Stamps::hang));
        System.out.println("ready");
        for (int round = 1; System.in.read() >= 0; round++) {
            for (Runnable job : new Runnable[] {Stamps::write, Stamps::read}) {
                long stamp = LOCK.writeLock();
                Thread waiter = Parks.parked(new Thread(job));
                LOCK.unlockWrite(stamp);
                Parks.finish(waiter);
            }
            Thread partner = Parks.parked(new Thread(Stamps::exchange));
            EXCHANGER.exchange(null);
            Parks.finish(partner);
            System.out.println("done " + round);
        }
    }
}
