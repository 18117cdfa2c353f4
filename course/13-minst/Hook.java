/** What the probes call. */
public class Hook {
    public static native void enter(String className, String methodName);
}
