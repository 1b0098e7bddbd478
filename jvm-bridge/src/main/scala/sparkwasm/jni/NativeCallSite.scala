package sparkwasm.jni

import sparkwasm.jni.HostAbi._

/** What column writers need of a call site. */
trait InputMemory {

  /** Returns the address of an input buffer of at least `size` bytes. Growing a buffer keeps its contents. */
  def reserve(bufferIndex: Int, size: Long): Long

  /** Throws an error that names the function and its module. */
  def fail(kind: ErrorKind, message: String): Unit
}

/** A call site of the host. Only the thread that holds `invoker` may use it. */
final class NativeCallSite(
    invoker: Invoker,
    binding: Binding,
    constantMask: Long,
    convertError: HostException => RuntimeException
) extends InputMemory {
  private[this] val handle = invoker.handle
  private[this] val id =
    try Native.addCallSite(handle, Json.write(binding), constantMask)
    catch { case error: HostException => throw convertError(error) }

  /** The address of the host's `ResultColumn`s. */
  val resultColumnsAddress: Long = Native.getResultColumns(handle, id)

  override def reserve(bufferIndex: Int, size: Long): Long =
    try Native.reserve(handle, id, bufferIndex, size)
    catch { case error: HostException => throw handleError(error) }

  override def fail(kind: ErrorKind, message: String): Unit =
    try Native.fail(handle, id, kind.ordinal, message)
    catch { case error: HostException => throw handleError(error) }

  def call(operation: Operation, rowCount: Int): CallResult =
    try handleResult(Native.call(handle, id, operation.ordinal, rowCount))
    catch { case error: HostException => throw handleError(error) }

  /** A speculative batch has a fraction of the timeout, since the caller repeats its rows singly after any error. */
  def callBatch(operation: Operation, rowCount: Int, isSpeculative: Boolean): CallResult =
    try handleResult(Native.callBatch(handle, id, operation.ordinal, rowCount, isSpeculative))
    catch { case error: HostException => throw handleError(error) }

  /** Why the function failed on a row of the last result, or null. */
  def getRowError(rowIndex: Int): String = Native.getRowError(handle, id, rowIndex)

  def getStatistics: Statistics = Json.read(Native.getStatistics(handle, id), classOf[Statistics])

  private def handleResult(bits: Long): CallResult = {
    val result = new CallResult(bits)
    if (result.panicked) invoker.invalidateInputs()
    result
  }

  private def handleError(error: HostException): RuntimeException = {
    invoker.invalidateInputs()
    convertError(error)
  }
}

final class CallResult(private val bits: Long) extends AnyVal {
  def rowCount: Int = bits.toInt
  def hasErrors: Boolean = (bits & 1L << HAS_ERRORS_BIT) != 0
  def panicked: Boolean = (bits & 1L << PANICKED_BIT) != 0
  def hasMore: Boolean = (bits & 1L << HAS_MORE_BIT) != 0

  /** After `callBatch`: the most rows that the next batch should have. */
  def batchRowLimit: Int = (bits >>> BATCH_ROW_LIMIT_SHIFT).toInt
}
