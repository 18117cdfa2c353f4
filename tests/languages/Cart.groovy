// Places to log at and fields to watch. Tests find a line by its comment.
class Cart implements java.util.function.Supplier<String> {
    int total

    void add(int cents) {
        total += cents + 1 // method
    }

    String get() { "first edition".toUpperCase() }

    static void main(String[] args) {
        def cart = new Cart()
        (1..5).each {
            cart.add(it) // closure
        }
    }
}
