/** Prices one order. How often does it ask for the tax rate? */
public class Sample {
    static int taxPercent() {
        return 20;
    }

    static int withTax(int cents) {
        return taxPercent() == 0 ? cents : cents + cents * taxPercent() / 100;
    }

    public static void main(String[] args) {
        System.out.println(withTax(500) + withTax(250));
    }
}
