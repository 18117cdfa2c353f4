/** Shows where main comes among the agent's lines. */
public class Sample {
    public static void main(String[] args) {
        System.out.println("main is running");
    }
}
