package java.lang;

/** For javac only: what hooks may use of the JDK's Thread. */
public class Thread {
    public static native Thread currentThread();

    /** The platform thread that runs the caller, even if that is a virtual thread. */
    static native Thread currentCarrierThread();
}
