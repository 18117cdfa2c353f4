import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * Heap LENGTH ITEMS (TEXT COPIES)...: keeps an array of that length, so many items, and so many
 * copies of each text. The array holds objects if its length is odd, and lies between two shorter
 * ones with more bytes. A digit stands for a Greek letter, a capital for a character whose low byte
 * is the small letter, and "different" for texts that all differ.
 */
public class Heap {
    static class Item {}

    static final List<Object> KEPT = new ArrayList<>();

    static String copy(String text, int number) {
        if (text.equals("different")) {
            return Integer.toString(number, 36).concat("#");
        }
        char[] characters = text.toCharArray();
        for (int i = 0; i < characters.length; i++) {
            char c = characters[i];
            characters[i] += Character.isDigit(c) ? 0x380 : Character.isUpperCase(c) ? 0x120 : 0;
        }
        return new String(characters);
    }

    static void fill(String[] args) {
        int length = Integer.parseInt(args[0]);
        KEPT.add(new long[length * 2 / 3]);
        KEPT.add(length % 2 == 0 ? new short[length] : new Object[length]);
        KEPT.add(new long[length * 3 / 5]);
        for (int i = Integer.parseInt(args[1]); i > 0; i--) {
            KEPT.add(new Item());
        }
        for (int i = 2; i < args.length; i += 2) {
            for (int number = Integer.parseInt(args[i + 1]); number > 0; number--) {
                KEPT.add(copy(args[i], number));
            }
        }
        Arrays.fill(args, null);
    }

    public static void main(String[] unused) {
        fill(Kit.arguments());
        System.gc();
    }
}
