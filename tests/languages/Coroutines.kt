// Each failure passes through several suspended functions on its way to the one handler.
import kotlin.coroutines.*

class Declined : RuntimeException()

val shared = Declined()
var parked: Continuation<Unit>? = null
var handled: Throwable? = null

suspend fun bank(kind: Int): Int {
    suspendCoroutine<Unit> { parked = it }
    if (kind == 0) throw Declined()
    throw shared
}

suspend fun pay(kind: Int, levels: Int): Int =
    if (levels == 0) bank(kind) + 1 else pay(kind, levels - 1) + 1

suspend fun serve(kind: Int): Int =
    try {
        pay(kind, 3) + 1
    } catch (e: Declined) {
        handled = e
        0
    }

fun main() {
    for (kind in 0..2) {
        repeat(100) {
            suspend { serve(kind) }.startCoroutine(Continuation(EmptyCoroutineContext) {})
            if (kind == 2) parked!!.resumeWithException(Declined()) else parked!!.resume(Unit)
        }
    }
}
