import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Makes little but short-lived objects, of which a third are lambdas. */
public class Streams {
    static int groups(int round) {
        return IntStream.range(0, 100)
            .mapToObj(i -> new int[] {i + round, i % 7})
            .filter(pair -> Optional.of(pair).map(p -> p[0] + round).get() % 3 != 0)
            .collect(Collectors.groupingBy(pair -> pair[1], Collectors.counting()))
            .size();
    }

    public static void main(String[] args) {
        System.out.println(IntStream.range(0, 50_000).map(Streams::groups).sum());
    }
}
