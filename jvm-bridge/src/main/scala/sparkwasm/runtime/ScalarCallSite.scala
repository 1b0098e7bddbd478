package sparkwasm.runtime

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.jni.CallResult
import sparkwasm.jni.HostAbi.{ErrorKind, ErrorMode, Operation}

final class ScalarCallSite private[runtime] (state: TaskInvokerState, call: Call) extends CallSite(state, call) {
  private[this] val failsOnError = call.function.errorMode == ErrorMode.Fail

  /** Calls the function on the one row written. If true, the result is row 0 of `result`; if false, it is NULL. */
  def evaluate(): Boolean = {
    val callResult = readResult(nativeCallSite.call(Operation.Evaluate, 1))
    if (callResult.hasErrors || callResult.panicked) {
      if (failsOnError)
        nativeCallSite.fail(if (callResult.panicked) ErrorKind.Panic else ErrorKind.Function, getRowError(0))
      false
    } else !result.isNullAt(0)
  }

  /** Like `evaluate`, as a struct of the value and the error. */
  def evaluateToErrorStruct(): InternalRow =
    if (evaluate()) InternalRow(reader.get(0), null) else InternalRow(null, UTF8String.fromString(getRowError(0)))

  /** For rows that the query may not need. The caller must not let an error fail the query. */
  def evaluateSpeculatively(rowCount: Int): CallResult =
    readResult(nativeCallSite.callBatch(Operation.Evaluate, rowCount, isSpeculative = true))

  /** Why the function failed on a row of the last call, or null. */
  def getRowError(row: Int): String = nativeCallSite.getRowError(row)
}

final class ScalarCallSiteProvider(call: Call) extends CallSiteProvider[ScalarCallSite](call) {
  override private[runtime] def createCallSite(state: TaskInvokerState): ScalarCallSite =
    new ScalarCallSite(state, call)
}
