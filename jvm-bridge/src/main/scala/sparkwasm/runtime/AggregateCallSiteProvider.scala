package sparkwasm.runtime

import org.apache.spark.sql.catalyst.InternalRow

/** Runs each operation on a buffer in the call site that holds its state, or else in the current thread's. */
final class AggregateCallSiteProvider(call: Call) extends CallSiteProvider[AggregateCallSite](call) {
  override private[runtime] def createCallSite(state: TaskInvokerState): AggregateCallSite =
    new AggregateCallSite(state, call)

  /** `serializedState` is null for an empty group. */
  def createBuffer(serializedState: Array[Byte]): AggregationBuffer = new AggregationBuffer(serializedState)

  def update(buffer: AggregationBuffer, source: InternalRow, ordinals: Array[Int]): Unit = {
    val callSite = acquireFor(buffer)
    try callSite.update(buffer, source, ordinals)
    finally callSite.release()
  }

  def merge(buffer: AggregationBuffer, other: AggregationBuffer): Unit = {
    val serializedState = serialize(other)
    withCallSite(buffer)(_.merge(buffer, serializedState))
  }

  def finish(buffer: AggregationBuffer): Any = withCallSite(buffer)(_.finish(buffer))

  def serialize(buffer: AggregationBuffer): Array[Byte] = {
    if (buffer.callSite != null || buffer.serializedState == null) withCallSite(buffer)(_.serialize(buffer))
    buffer.serializedState
  }

  /** For buffers of this thread. */
  def serializeAll(buffers: Array[AggregationBuffer]): Array[Array[Byte]] = {
    buffers.find(_.callSite != null).foreach(withCallSite(_)(_.serializeAll(buffers)))
    buffers.map(serialize)
  }

  /** In bytes, of this thread's instance. */
  def getPeakMemory: Long = {
    val callSite = acquire()
    try callSite.getPeakMemory
    finally callSite.release()
  }

  private def withCallSite[T](buffer: AggregationBuffer)(action: AggregateCallSite => T): T = {
    val callSite = acquireFor(buffer)
    try action(callSite)
    finally callSite.release()
  }

  /** A state stays in its call site, whichever thread that was created for, until the call site closes. */
  private def acquireFor(buffer: AggregationBuffer): AggregateCallSite = {
    val callSite = buffer.callSite
    if (callSite != null && callSite.state.invoker.acquire()) {
      if (buffer.callSite eq callSite) return callSite
      callSite.release()
    }
    if (buffer.serializationError != null) throw buffer.serializationError
    acquire()
  }
}
