// Places to log at and fields to watch. Tests find a line by its comment.
import kotlin.coroutines.Continuation
import kotlin.coroutines.EmptyCoroutineContext
import kotlin.coroutines.resume
import kotlin.coroutines.startCoroutine
import kotlin.coroutines.suspendCoroutine

object Tax {
    inline fun audited(cents: Int): Int {
        return cents + cents / 10 // inlined
    }
}

class Till {
    var total = 0

    fun pay(cents: Int) {
        total += Tax.audited(cents) + Tax.audited(0) // caller
    }

    companion object {
        var opened = 0

        @JvmStatic
        fun open(): Till = Till().also { opened++ } // also

        fun greeting() = "first edition"
    }
}

fun round(cents: Int, step: Int = 5) = cents / step * step // default

var waiting: Continuation<Unit>? = null

suspend fun pause() = suspendCoroutine { waiting = it }

suspend fun deliver(parcel: Int): Int {
    pause() // suspends
    pause()
    return parcel // resumed
}

class Edition : java.util.function.Supplier<String> {
    override fun get() = listOf(1).map { Till.greeting() }.single()
}

fun main() {
    for (i in 1..5) {
        Till.open().pay(round(i))
        suspend { deliver(i) }.startCoroutine(Continuation(EmptyCoroutineContext) {})
        repeat(2) { waiting!!.resume(Unit) }
    }
    Till::class.java.getMethod("open").invoke(null) // as Java would call it
}
