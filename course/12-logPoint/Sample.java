/** A shop that promises a tenth off, and charges the full price. */
public class Sample {
    static int charge(int cents) {
        int discount = 10 / 100 * cents;
        return cents - discount;
    }

    public static void main(String[] args) {
        System.out.println("The bill is " + (charge(250) + charge(990)));
    }
}
