/** What the probes call. */
public class Hook {
    public static native void allocated(Object object, int site);
}
