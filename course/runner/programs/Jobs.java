/** Jobs NAME...: runs a thread of each name, one after the other. */
public class Jobs {
    public static void main(String[] unused) {
        for (String name : Kit.arguments()) {
            Kit.run(name, () -> {});
        }
    }
}
