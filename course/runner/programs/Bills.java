/** Bills (CUSTOMER CENTS)...: charges each, less a discount of 0, and prints the sum. */
public class Bills {
    static int charge(String customer, int cents) {
        if (cents < 0) {
            int discount = cents; // the same name, in another slot
            return discount;
        }
        int fee = 5;
        int discount = 0;
        return cents + fee - discount; // the checks stop here
    }

    public static void main(String[] unused) {
        String[] args = Kit.arguments();
        int sum = 0;
        for (int i = 0; i < args.length; i += 2) {
            sum += charge(args[i].equals("null") ? null : args[i], Integer.parseInt(args[i + 1]));
        }
        System.out.println("The bill is " + sum);
    }
}
