package sparkwasm.runtime

import java.util.concurrent.ConcurrentHashMap
import java.util.concurrent.locks.LockSupport

import scala.annotation.tailrec
import scala.concurrent.duration._

import org.apache.spark.{SparkContext, SparkEnv, TaskContext}
import org.apache.spark.scheduler.{SparkListener, SparkListenerApplicationEnd}

import sparkwasm.jni.{Host, HostException}
import sparkwasm.jni.HostAbi.FunctionKind
import sparkwasm.runtime.TaskInvokerState.Key

/**
 * Owns what sparkwasm runs in this JVM for one `SparkEnv`: the tasks' invokers, the watchdog thread and the host's
 * runtime. When the context stops, the watchdog cancels and closes every invoker, shuts the host down, and exits.
 */
private[sparkwasm] final class WasmRuntime private (env: SparkEnv) {
  private[this] val states = new ConcurrentHashMap[Key, TaskInvokerState]
  @volatile private[this] var isShutdownRequested = false
  @volatile private var isTerminated = false
  private[this] var isListening = false
  private[this] val watchdog = Threads.startDaemon("sparkwasm-watchdog")(runWatchdog())

  /** A task of a local executor may start another runtime after the listener's event, so `env` is checked too. */
  private def isShuttingDown: Boolean = isShutdownRequested || (env ne SparkEnv.get)

  private def listenTo(context: SparkContext): Unit = synchronized {
    if (!isListening) context.addSparkListener(new SparkListener {
      override def onApplicationEnd(event: SparkListenerApplicationEnd): Unit = shutdown()
    })
    isListening = true
  }

  private def shutdown(): Unit = {
    isShutdownRequested = true
    LockSupport.unpark(watchdog)
    watchdog.join(WasmRuntime.ShutdownTimeout.toMillis)
  }

  /** `None` if this runtime has terminated. */
  private def tryAcquireState(key: Key, function: BoundFunction): Option[TaskInvokerState] =
    Option(states.get(key)).filter(_.invoker.acquire()).orElse {
      val invoker =
        try function.registration.createInvoker()
        catch { case error: HostException => throw function.convertError(error) }
      val state = new TaskInvokerState(key, invoker, closed => { val _ = states.remove(key, closed) })
      val _ = invoker.acquire()
      val isAdded = synchronized {
        if (!isTerminated) states.put(key, state)
        !isTerminated
      }
      if (!isAdded) invoker.close()
      else if (key.closesWithTask) key.task.foreach(_.addTaskCompletionListener[Unit](_ => state.onTaskCompletion()))
      Some(state).filter(_ => isAdded)
    }

  private def runWatchdog(): Unit = {
    while (!isTerminated) {
      LockSupport.parkNanos(WasmRuntime.TickInterval.toNanos)
      states.values.forEach(_.checkCancellation(isShuttingDown))
      synchronized { isTerminated = (isShuttingDown || env == null) && states.isEmpty }
    }
    WasmRuntime.synchronized {
      // A newer runtime is using the host, and will shut it down when it terminates.
      if (WasmRuntime.current eq this) Host.shutdown()
    }
  }
}

private[sparkwasm] object WasmRuntime {
  private val TickInterval = 100.millis
  private val ShutdownTimeout = 5.seconds

  private var current: WasmRuntime = _

  /** Called before the driver loads a module, so that `context.stop()` returns with the host shut down. */
  def start(context: SparkContext): Unit = getOrCreate().listenTo(context)

  /** Returns the current thread's state for the function's registration, with its invoker acquired. */
  @tailrec
  private[runtime] def acquireState(function: BoundFunction): TaskInvokerState = {
    val task = Option(TaskContext.get())
    val isScalar = function.binding.kind == FunctionKind.Scalar
    val key = Key(Thread.currentThread, task, task.exists(!_.isCompleted()), function.registration.id, isScalar)
    getOrCreate().tryAcquireState(key, function) match {
      case Some(state) => state
      case None        => acquireState(function)
    }
  }

  private def getOrCreate(): WasmRuntime = synchronized {
    if (current == null || current.isShuttingDown || current.isTerminated) current = new WasmRuntime(SparkEnv.get)
    current
  }
}
