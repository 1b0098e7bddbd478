package sparkwasm.runtime

import sparkwasm.jni.HostAbi.{ErrorKind, Operation}
import sparkwasm.vector.ResultVector

/** Holds a table function's latest call. Each method refills `output`, and returns whether more may follow. */
final class TableCallSite private[runtime] (state: TaskInvokerState, call: Call) extends CallSite(state, call) {

  /** Fetches the first batch for the one row of arguments written. */
  private[runtime] def generate(output: ResultVector): Boolean = fetchBatch(Operation.Generate, output)

  /** Unlike other operations, this acquires the call site itself. */
  private[runtime] def generateNext(output: ResultVector): Boolean = {
    if (!invoker.acquire()) {
      throw call.function.createError(ErrorKind.Cancelled, s"${call.function} was generating rows when its task ended")
    }
    try {
      if (isInvalidated) nativeCallSite.fail(ErrorKind.Internal, "its instance was discarded after an earlier error")
      state.idleTickCount = 0
      fetchBatch(Operation.GenerateNext, output)
    } finally release()
  }

  private def fetchBatch(operation: Operation, output: ResultVector): Boolean = {
    val callResult = readResult(nativeCallSite.call(operation, 1))
    output.clear()
    if (callResult.rowCount > 0) output.append(result)
    callResult.hasMore
  }
}

private[runtime] final class TableCallSiteProvider(call: Call) extends CallSiteProvider[TableCallSite](call) {

  /** A call site holds one call's rows, so equal calls cannot share it. */
  override protected def key: AnyRef = this

  override private[runtime] def createCallSite(state: TaskInvokerState): TableCallSite = new TableCallSite(state, call)
}
