/** Spends its time in a method that no profile of the machine's stack will show. */
public class Sample {
    static long mix(long hash, int value) {
        return (hash ^ value) * 0x100000001b3L % 1_000_000_007L;
    }

    static long checksum(int[] block) {
        long hash = 0;
        for (int value : block) {
            hash = mix(hash, value);
        }
        return hash;
    }

    public static void main(String[] args) {
        int[] block = new int[1000];
        for (int i = 0; i < 100_000; i++) {
            block[i % block.length] = (int) checksum(block) + i;
        }
        System.out.println("Checksum " + checksum(block));
    }
}
