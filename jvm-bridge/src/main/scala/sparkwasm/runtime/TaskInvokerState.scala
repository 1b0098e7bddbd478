package sparkwasm.runtime

import scala.collection.mutable

import org.apache.spark.TaskContext

import sparkwasm.jni.Invoker

/** An invoker and its call sites, for one thread of one task. With no task, it lasts while it is in use. */
private[runtime] final class TaskInvokerState(
    key: TaskInvokerState.Key,
    val invoker: Invoker,
    onClose: TaskInvokerState => Unit
) {
  val thread: Thread = key.thread
  private[this] val callSites = mutable.HashMap.empty[AnyRef, CallSite]
  @volatile private[this] var isCloseRequested = false

  /** The watchdog's ticks since the last use. A lost update only delays the closing. */
  var idleTickCount = 0

  /** For the thread that holds the invoker. */
  def getOrCreateCallSite[S <: CallSite](key: AnyRef)(create: => S): S =
    callSites.getOrElseUpdate(key, create).asInstanceOf[S]

  /** On Spark 3.5 a Python UDF's writer thread can still be inside a call when its task completes. */
  def onTaskCompletion(): Unit = if (invoker.tryAcquire()) close() else isCloseRequested = true

  /** The watchdog calls this at each tick. It cancels a call that must stop, and closes a state that is unused. */
  def checkCancellation(isShuttingDown: Boolean): Unit = {
    val isHeld = invoker.isHeld
    // An invoker stays cancelled, but a thread with no task outlives its interrupt and will need another.
    if (isShuttingDown || isHeld && key.task.isEmpty && thread.isInterrupted) isCloseRequested = true
    // A killed task may hold its invoker only briefly, as when a table function never ends.
    if (isHeld && isCloseRequested || key.task.exists(_.isInterrupted())) invoker.cancel()
    if (!isHeld) {
      idleTickCount += 1
      val isUnused = isCloseRequested || !key.closesWithTask && idleTickCount > TaskInvokerState.MaxIdleTicks
      // Closing an aggregate's call site runs guest code, which must not block the watchdog.
      if (isUnused && invoker.tryAcquire()) { val _ = Threads.startDaemon("sparkwasm-close")(close()) }
    }
  }

  private def close(): Unit =
    try callSites.values.foreach(_.close(recordMetrics = key.closesWithTask))
    finally {
      invoker.close()
      onClose(this)
    }
}

private[runtime] object TaskInvokerState {
  private val MaxIdleTicks = 10

  /** A panic under `try_` rolls an instance back, so scalar functions do not share one with the other kinds. */
  final case class Key(
      thread: Thread,
      task: Option[TaskContext],
      closesWithTask: Boolean,
      registrationId: String,
      isScalar: Boolean
  )
}

private object Threads {
  def startDaemon(name: String)(body: => Unit): Thread = {
    val thread = new Thread(() => body, name)
    thread.setDaemon(true)
    thread.start()
    thread
  }
}
