/** ExitRace, but it waits for a signal to end it. */
public class Linger {
    public static void main(String[] args) throws Exception {
        ExitRace.main(new String[] {"return"});
        System.out.print("ready\n");
        System.in.read();
    }
}
