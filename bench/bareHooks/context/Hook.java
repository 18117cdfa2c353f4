package java.lang;

import jdk.internal.vm.annotation.DontInline;

/** Hides the probes of objects, so that only the calling context is kept. */
public final class Hook extends HookBase {
    private Hook() {}

    @DontInline
    public static void allocating(int high, int low) {}

    @DontInline
    public static void allocated(Object object, int high, int low) {}

    @DontInline
    public static void allocatedIn(Object object, int high, int low) {}

    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
