package sparkwasm.runtime

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{SpecializedGetters, UnsafeRow}

import sparkwasm.jni.{CallResult, Invoker, NativeCallSite}
import sparkwasm.vector.{ColumnWriter, FixedWidthWriter, InputBuffers, ResultReader, ResultVector, Types}

/** A call's buffers in one guest. It may be used only between its provider's `acquire` and its own `release`. */
abstract class CallSite private[runtime] (private[runtime] val state: TaskInvokerState, val call: Call) {
  private[this] val binding = call.function.binding
  protected[this] final val invoker: Invoker = state.invoker
  protected[this] final val nativeCallSite: NativeCallSite =
    new NativeCallSite(invoker, binding, call.constants.keys.map(1L << _).sum, call.function.convertError)
  protected[this] final val inputs = new InputBuffers(nativeCallSite)
  private[this] var generation = -1

  final val writers: Array[ColumnWriter] =
    binding.arguments
      .zip(call.argumentTypes)
      .map { case (field, source) => ColumnWriter(inputs, field, source) }
      .toArray

  final val variableIndices: Array[Int] = call.variableIndices.toArray

  /** The last result, in the guest's memory. */
  final val result = new ResultVector(call.function.resultType)
  final lazy val reader = new ResultReader(result)

  final def release(): Unit = invoker.release()

  /** Prepares the buffers for the rows of the next call. */
  final def beginInput(): Unit = if (isInvalidated) rewriteConstants() else if (inputs.hasNulls) clearNulls()

  /** Writes the arguments that are not constant, from a row of all the arguments. */
  final def writeRow(row: Int, arguments: SpecializedGetters): Unit = writeRow(row, arguments, variableIndices)

  /** Writes the arguments that are not constant, in order, from these ordinals of `source`. */
  final def writeRow(row: Int, source: SpecializedGetters, ordinals: Array[Int]): Unit = {
    var index = 0
    while (index < variableIndices.length) {
      writers(variableIndices(index)) match {
        case writer: FixedWidthWriter if source.isInstanceOf[UnsafeRow] =>
          writer.write(row, source.asInstanceOf[UnsafeRow], ordinals(index))
        case writer => writer.write(row, source, ordinals(index))
      }
      index += 1
    }
  }

  /** Points `result` at the rows of a call that has just returned. */
  protected final def readResult(callResult: CallResult): CallResult = {
    if (callResult.rowCount > 0) { val _ = result.pointTo(nativeCallSite.resultColumnsAddress) }
    callResult
  }

  private[runtime] def close(recordMetrics: Boolean): Unit =
    if (recordMetrics) call.function.metrics.foreach(_.add(nativeCallSite.getStatistics))

  /** Whether an error has invalidated what was written since `beginInput`. */
  protected final def isInvalidated: Boolean = generation != invoker.generation

  private def clearNulls(): Unit = {
    variableIndices.foreach(writers(_).clearNulls())
    inputs.hasNulls = false
  }

  private def rewriteConstants(): Unit = {
    inputs.invalidateAddresses()
    writers.foreach(_.clearNulls())
    call.constants.foreach { case (index, constant) => writers(index).write(0, InternalRow(constant.value), 0) }
    inputs.hasNulls = false
    generation = invoker.generation
  }
}

/** Finds the current thread's call site for a call, in one atomic operation if that was the last one used. */
abstract class CallSiteProvider[S >: Null <: CallSite] private[runtime] (call: Call) {
  private[this] var lastCallSite: S = null

  /** Providers with equal keys share a call site. `Literal` takes -0.0 to equal 0.0, but their texts differ. */
  protected def key: AnyRef =
    (call, call.constants.values.filter(it => Types.containsFloats(it.dataType)).map(_.toString).toList)

  private[runtime] def createCallSite(state: TaskInvokerState): S

  /** The caller must `release` the call site, and evaluate no other expression until then. */
  final def acquire(): S = {
    val callSite = lastCallSite
    if (callSite != null && (callSite.state.thread eq Thread.currentThread) && callSite.state.invoker.tryAcquire()) {
      callSite.state.idleTickCount = 0
      callSite
    } else lookUpAndAcquire()
  }

  private def lookUpAndAcquire(): S = {
    val state = WasmRuntime.acquireState(call.function)
    try {
      val callSite = state.getOrCreateCallSite(key)(createCallSite(state))
      lastCallSite = callSite
      callSite
    } catch {
      case error: Throwable =>
        state.invoker.release()
        throw error
    }
  }
}
