/** Jobs NAME...: runs a thread of each name in turn. One whose name ends with ! never ends. */
public class Jobs {
    public static void main(String[] unused) {
        for (String name : Kit.arguments()) {
            if (name.endsWith("!")) {
                Kit.await(Kit.start(name, Kit::stay), Thread.State.TIMED_WAITING);
            } else {
                Kit.run(name, () -> {});
            }
        }
    }
}
