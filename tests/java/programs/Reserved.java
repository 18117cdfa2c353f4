/** Has Jetty's pool keep a thread in reserve. Reflection spares the build Jetty's jar. */
public class Reserved {
    static boolean isWaitingInReserve(StackTraceElement[] stack) {
        for (StackTraceElement frame : stack) {
            if (frame.getMethodName().equals("reservedWait"))
                return true;
        }
        return false;
    }

    public static void main(String[] args) throws Exception {
        Class<?> type = Class.forName("org.eclipse.jetty.util.thread.QueuedThreadPool");
        Object pool = type.getConstructor().newInstance();
        type.getMethod("setReservedThreads", int.class).invoke(pool, 1);
        type.getMethod("setDaemon", boolean.class).invoke(pool, true);
        type.getMethod("start").invoke(pool);
        Runnable job = Thread::yield;
        while (!(Boolean) type.getMethod("tryExecute", Runnable.class).invoke(pool, job))
            Thread.sleep(10);
        while (Thread.getAllStackTraces().values().stream().noneMatch(
            stack -> isWaitingInReserve(stack) && stack[0].getMethodName().equals("park")))
            Thread.sleep(10);
    }
}
