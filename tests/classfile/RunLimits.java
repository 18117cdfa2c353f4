/** Calls the classes of Limits.java as it does, but from the class path. Needs a large stack. */
public class RunLimits {
    public static void main(String[] args) throws Exception {
        for (String name : new String[] {"GenCode", "GenBranch", "GenPool", "GenStack"}) {
            for (String method : new String[] {"run", "small"}) {
                for (int i = 0; i < 100; i++) {
                    Object result =
                        Class.forName(name).getMethod(method, int.class).invoke(null, i & 1);
                    if (!result.equals(i & 1))
                        throw new AssertionError(name + "." + method);
                }
            }
        }
    }
}
