import java.util.Arrays;

/**
 * Heap LENGTH ITEMS TIMES WORD COPIES: keeps a long array, items that are each referred to so many
 * times, and copies of a word and of others like it.
 */
public class Heap {
    static class Item {}

    static Object[] kept;

    public static void main(String[] args) {
        int times = Integer.parseInt(args[2]);
        Object[] items = new Object[Integer.parseInt(args[1]) * times];
        for (int i = 0; i < items.length; i += times) {
            Arrays.fill(items, i, i + times, new Item());
        }
        String word = new StringBuilder(args[3]).reverse().toString(); // so that args has no copy
        String[] texts = new String[3 * Integer.parseInt(args[4])];
        for (int i = 0; i < texts.length; i += 3) {
            texts[i] = new String(word.toCharArray());
            texts[i + 1] = word.concat("s");
            texts[i + 2] = word.substring(0, 5);
        }
        kept = new Object[] {new long[Integer.parseInt(args[0])], items, texts};
    }
}
