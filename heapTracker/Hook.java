package java.lang;

/** What probes call: all that it inherits from agent_util/allocations/HookBase.java. */
public final class Hook extends HookBase {
    private Hook() {}

    /** See instrument.h. */
    static Class<?> findFrom(ClassLoader loader) throws ClassNotFoundException {
        return Class.forName(Hook.class.getName(), false, loader);
    }
}
