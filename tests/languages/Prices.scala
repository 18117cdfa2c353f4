// Places to log at and fields to watch. Tests find a line by its comment.
trait Rounding {
  def round(cents: Int): Int = cents / 5 * 5 // trait
}

class Edition extends java.util.function.Supplier[String] {
  def get(): String = List(1).map(_ => "first edition").head
}

object Prices extends Rounding {
  var total = 0

  def net(cents: Int): Int = cents - cents / 10 // object

  @annotation.tailrec
  def digits(n: Int, sum: Int): Int = if (n == 0) sum else digits(n / 10, sum + 1)

  def main(args: Array[String]): Unit = {
    for (i <- 1 to 5)
      total += round(net(i)) + digits(12345, 0) // closure
    Class.forName("Prices").getMethod("net", classOf[Int]).invoke(null, Int.box(1)) // as Java would
  }
}
