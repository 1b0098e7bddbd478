package sparkwasm.exec

import java.util.Arrays

import scala.util.control.NonFatal

import org.apache.spark.sql.execution.vectorized.WritableColumnVector
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray, ColumnarBatch}

import sparkwasm.errors.WasmCallTimeoutException
import sparkwasm.jni.HostAbi.{ErrorMode, MAX_BATCH_ROWS, TARGET_BATCH_BYTES}
import sparkwasm.runtime.{Call, ScalarCallSite}
import sparkwasm.vector.{ResultVector, VectorInternals}

/** A call, and for each of its arguments the ordinal of its column in a batch, or -1 for a constant. */
final case class BatchedCall(call: Call, ordinals: Seq[Int])

/** The scan's current batch, which all the evaluators of one task share. */
private[exec] final class InputBatch {
  var batch: ColumnarBatch = _

  /** Leaves the rest of the batch to single calls, so that several looping calls do not each wait for a timeout. */
  var hasTimedOut = false

  def reset(next: ColumnarBatch): Unit = {
    batch = next
    hasTimedOut = false
  }
}

/** Evaluates a call on a batch, a slice at a time. A slice that fails has no results, and raises no error. */
final class BatchEvaluator private[exec] (batched: BatchedCall, input: InputBatch, reporter: BatchReporter) {
  import BatchEvaluator._
  import batched.call

  private[this] val ordinals = batched.ordinals.toArray
  private[this] val provider = call.createScalarProvider()
  private[this] val failsOnError = call.function.errorMode == ErrorMode.Fail

  /** The ordinal of the one argument that is not constant, or -1 if there are several. */
  private[this] val singleOrdinal = Some(ordinals.filter(_ >= 0)).filter(_.length == 1).fold(-1)(_.head)
  val results = new ResultVector(call.function.resultType)

  /** The current slice of rows. */
  private[this] var start, end = 0

  /** How far to read ahead of the query. It starts small, so that a LIMIT wastes little. */
  private[this] var sliceRowCount = InitialSliceRows

  /** The host's limit on the rows of the next call. */
  private[this] var batchRowLimit = 1
  private[this] var isDisabled, hasLoggedFallback = false

  /** If the column is dictionary-encoded: for each row of the slice, its index in `results`. */
  private[this] var resultIndices: Array[Int] = _
  private[this] val dictionaryCache = new DictionaryResultCache

  /** For a new batch. */
  def reset(): Unit = end = 0

  def sliceEnd: Int = end

  /** Whether the slice's results are the rows of `results`, in order. */
  def isInOrder: Boolean = resultIndices == null

  /** For a row of the slice. */
  def getResultIndex(row: Int): Int = if (resultIndices == null) row - start else resultIndices(row - start)

  /** Starts a slice at this row, and returns whether it has results. */
  def evaluateSlice(row: Int): Boolean = {
    // Spark reads a column only when it needs it, so below a selective join most results would be wasted.
    if (row > end) sliceRowCount = math.max(1, sliceRowCount / 4)
    val dictionary = if (singleOrdinal < 0) null else VectorInternals.getDictionary(input.batch.column(singleOrdinal))
    start = row
    val hasResults = if (sliceRowCount < MinSliceRows && dictionary == null) {
      logFallback("the query reads few of its results")
      sliceRowCount += 1
      end = row + 1
      false
    } else {
      end = math.min(input.batch.numRows, row + sliceRowCount)
      val succeeded = !isDisabled && !input.hasTimedOut && tryEvaluate(dictionary)
      val maxSliceRows = if (dictionary == null) math.max(batchRowLimit, InitialSliceRows) else MAX_BATCH_ROWS
      // Where one row fails, others are likely to. Each panic copies the guest's memory, which long slices enlarge.
      sliceRowCount = if (succeeded) math.min(2 * sliceRowCount, maxSliceRows) else InitialSliceRows
      if (!succeeded) end = input.batch.numRows
      succeeded
    }
    reporter.countRows(end - start, hasResults)
    hasResults
  }

  private def logFallback(cause: => String): Unit = if (!hasLoggedFallback) {
    hasLoggedFallback = true
    reporter.logFallback(call.function, cause)
  }

  private def tryEvaluate(dictionary: AnyRef): Boolean =
    try {
      val callSite = provider.acquire()
      try evaluate(callSite, dictionary)
      finally callSite.release()
    } catch {
      // The query may not reach the row that failed, or the rows may exceed a limit only together. Otherwise the single
      // call raises the error. A timeout is not permanent, since a slow `#[prepare]` causes one too.
      case NonFatal(error) =>
        logFallback(error.getMessage)
        if (error.isInstanceOf[WasmCallTimeoutException]) input.hasTimedOut = true else isDisabled = true
        batchRowLimit = 1
        // The cache has entries for the values of the failed call.
        dictionaryCache.reset(null)
        false
    }

  private def evaluate(callSite: ScalarCallSite, dictionary: AnyRef): Boolean = {
    if (dictionary == null || !dictionaryCache.isFor(dictionary) || results.getValuesSize > MaxCachedBytes) {
      dictionaryCache.reset(dictionary)
      results.clear()
    }
    callSite.beginInput()
    if (dictionary == null) evaluateRows(callSite) else evaluateDistinct(callSite, input.batch.column(singleOrdinal))
  }

  private def evaluateRows(callSite: ScalarCallSite): Boolean = {
    resultIndices = null
    end = math.min(end, start + batchRowLimit)
    callSite.variableIndices.foreach { index =>
      val column = input.batch.column(ordinals(index))
      end = start + callSite.writers(index).writeVector(column, start, end - start, TARGET_BATCH_BYTES.toLong)
    }
    val resultRowCount = callAndAppend(callSite, end - start)
    if (resultRowCount > 0) end = start + resultRowCount
    resultRowCount > 0
  }

  /** Calls the function on each value that no earlier row with this dictionary had. */
  private def evaluateDistinct(callSite: ScalarCallSite, column: ColumnVector): Boolean = {
    val ids = column.asInstanceOf[WritableColumnVector].getDictionaryIds
    val writer = callSite.writers(callSite.variableIndices(0))
    val values = new ColumnarArray(column, 0, input.batch.numRows)
    val cachedCount = results.numRows
    resultIndices = dictionaryCache.resultIndices
    var row = start
    var missCount = 0
    while (row < end) {
      val key = if (column.isNullAt(row)) 0 else ids.getDictId(row) + 1
      if (dictionaryCache.get(key) < 0) {
        dictionaryCache.put(key, cachedCount + missCount)
        writer.write(missCount, values, row)
        missCount += 1
        if (missCount == batchRowLimit || writer.getSize(missCount) > TARGET_BATCH_BYTES) end = row + 1
      }
      resultIndices(row - start) = dictionaryCache.get(key)
      row += 1
    }
    val resultRowCount = if (missCount == 0) 0 else callAndAppend(callSite, missCount)
    if (resultRowCount < missCount) {
      dictionaryCache.invalidateFrom(cachedCount + resultRowCount)
      if (resultRowCount > 0) end = start + resultIndices.indexWhere(_ >= cachedCount + resultRowCount)
    }
    missCount == 0 || resultRowCount > 0
  }

  /** Appends the results to `results` and returns their number, which is 0 if the rows must be called singly. */
  private def callAndAppend(callSite: ScalarCallSite, rowCount: Int): Int = {
    val callResult = callSite.evaluateSpeculatively(rowCount)
    batchRowLimit = callResult.batchRowLimit
    if (callResult.panicked || callResult.hasErrors && failsOnError) {
      logFallback(Iterator.range(0, rowCount).map(callSite.getRowError).find(_ != null).orNull)
      0
    } else {
      results.append(callSite.result)
      callResult.rowCount
    }
  }
}

private object BatchEvaluator {

  /** Fewer rows are faster as single calls. */
  final val MinSliceRows = 8
  final val InitialSliceRows = 32

  /** The cached results of a dictionary's values are cleared beyond this size. */
  final val MaxCachedBytes = 16L << 20
}

/** Maps each id of one dictionary, plus 1, to the index of its result. Key 0 is for NULL. */
private final class DictionaryResultCache {
  private[this] var dictionary: AnyRef = _

  /** Each index plus 1, so that 0 means absent. */
  private[this] var entries = Array.emptyIntArray

  lazy val resultIndices = new Array[Int](MAX_BATCH_ROWS)

  def isFor(other: AnyRef): Boolean = dictionary eq other

  def reset(next: AnyRef): Unit = {
    dictionary = next
    entries = Array.emptyIntArray
  }

  /** Negative if the key is absent. */
  def get(key: Int): Int = if (key < entries.length) entries(key) - 1 else -1

  def put(key: Int, resultIndex: Int): Unit = {
    if (key >= entries.length) entries = Arrays.copyOf(entries, 2 * key + 1)
    entries(key) = resultIndex + 1
  }

  def invalidateFrom(resultIndex: Int): Unit =
    entries.indices.foreach(key => if (get(key) >= resultIndex) entries(key) = 0)
}
