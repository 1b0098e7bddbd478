package sparkwasm.jni

import java.util.concurrent.atomic.AtomicInteger

/**
 * Owns a native invoker. A thread holds it, from `acquire` to `release`, for as long as it calls it or accesses its
 * guest's memory, so it is never closed during a call.
 */
final class Invoker private (private[jni] val handle: Long) {
  import Invoker._

  private[this] val state = new AtomicInteger(Free)
  private[this] var invalidationCount = 0

  /** Changes whenever an error has invalidated the addresses and contents of the input buffers. */
  def generation: Int = invalidationCount

  /** Waits for another holder, which exists only while the invoker is being closed. Returns false once it is closed. */
  def acquire(): Boolean = {
    while (!tryAcquire()) {
      if (state.get == Closed) return false
      Thread.`yield`()
    }
    true
  }

  def tryAcquire(): Boolean = state.compareAndSet(Free, Held)

  def release(): Unit = state.lazySet(Free)

  def isHeld: Boolean = state.get == Held

  /** Any thread may call this. It stops the current call, and later ones. */
  def cancel(): Unit = synchronized(if (state.get != Closed) Native.cancel(handle))

  /** The holder calls this instead of `release`. */
  def close(): Unit = {
    synchronized(state.set(Closed))
    Native.close(handle)
  }

  def describe(): Description = Json.read(Native.describe(handle), classOf[Description])

  private[jni] def invalidateInputs(): Unit = invalidationCount += 1
}

object Invoker {
  private final val Free = 0
  private final val Held = 1
  private final val Closed = 2

  def find(registrationId: String): Option[Invoker] = {
    NativeLibrary.load()
    Some(Native.find(registrationId)).filter(_ != 0).map(new Invoker(_))
  }

  def load(registrationId: String, request: LoadRequest, component: Array[Byte], files: Array[Array[Byte]]): Invoker = {
    NativeLibrary.load()
    new Invoker(Native.load(registrationId, Json.write(request), component, files))
  }
}
