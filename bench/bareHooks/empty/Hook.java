package java.lang;

import jdk.internal.vm.annotation.DontInline;

/** Hides the probes of objects and of calls, so that what is left is the cost of having them. */
public final class Hook extends HookBase {
    private Hook() {}

    @DontInline
    public static void allocating(int high, int low) {}

    @DontInline
    public static void allocated(Object object, int high, int low) {}

    @DontInline
    public static void allocatedIn(Object object, int high, int low) {}

    public static void enter(int high) {}

    public static void at(int low) {}

    public static void leave() {}

    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
