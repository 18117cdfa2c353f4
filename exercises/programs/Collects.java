/** Collects TEXT N...: for each N keeps N items, collects, and waits for a line with the text. */
public class Collects {
    static class Item {}

    static Item[] kept;

    public static void main(String[] args) throws Exception {
        System.out.println("The limit is " + Runtime.getRuntime().maxMemory());
        int pauses = 0;
        for (int count : Kit.numbers(args, 1)) {
            kept = new Item[count];
            for (int i = 0; i < count; i++) {
                kept[i] = new Item();
            }
            System.gc();
            if (!args[0].equals("-")) {
                Kit.awaitLines(args[0], ++pauses);
            }
        }
    }
}
