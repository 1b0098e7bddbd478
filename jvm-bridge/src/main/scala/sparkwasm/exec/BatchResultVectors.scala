package sparkwasm.exec

import java.util.Arrays

import org.apache.spark.sql.types.{ByteType, DataType, Decimal}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray, ColumnarMap}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.expr.WasmBatchResult
import sparkwasm.expr.WasmBatchResult.{Missing, Null, Present}
import sparkwasm.vector.{Types, ResultReader}

/**
 * A call's results, by the rows of the current batch. Reading a row computes the slice that starts there, so rows past
 * a LIMIT cost little, and large results do not accumulate. A row whose status is not `Present` has an arbitrary value.
 */
final class BatchResultVector(evaluator: BatchEvaluator)
    extends FlatVector(WasmBatchResult.getValueColumnType(evaluator.results.dataType)) {

  private[this] val results = evaluator.results
  private[this] val reader = new ResultReader(results)
  private[this] val isNested = Types.isNested(results.dataType)
  private[this] val width = Types.getWidth(results.dataType)

  private[this] var statuses = Array.emptyByteArray

  /** The rows that are computed. */
  private[this] var sliceStart, sliceEnd = 0

  // The most common types are copied to arrays indexed by row, so that they are read as fast as Spark's own columns.
  private[this] var bytes = Array.emptyByteArray
  private[this] var ints = Array.emptyIntArray
  private[this] var longs = Array.emptyLongArray

  def reset(rowCount: Int): Unit = {
    if (statuses.length < rowCount) {
      statuses = new Array(rowCount)
      if (width == 1) bytes = new Array(rowCount)
      if (width == 4) ints = new Array(rowCount)
      if (width == 8) longs = new Array(rowCount)
    }
    sliceStart = 0
    sliceEnd = 0
    evaluator.reset()
  }

  def getStatus(row: Int): Byte = statuses(ensureComputed(row))

  override def getInt(row: Int): Int = ints(ensureComputed(row))
  override def getLong(row: Int): Long = longs(ensureComputed(row))
  override def getFloat(row: Int): Float = java.lang.Float.intBitsToFloat(getInt(row))
  override def getDouble(row: Int): Double = java.lang.Double.longBitsToDouble(getLong(row))
  override def getBoolean(row: Int): Boolean = getByte(row) != 0
  override def getByte(row: Int): Byte = bytes(ensureComputed(row))
  override def getShort(row: Int): Short = if (isPresent(row)) results.getShort(evaluator.getResultIndex(row)) else 0

  override def getUTF8String(row: Int): UTF8String =
    if (isPresent(row)) results.getUTF8String(evaluator.getResultIndex(row)) else UTF8String.EMPTY_UTF8

  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal =
    if (isPresent(row)) results.getDecimal(evaluator.getResultIndex(row), precision, scale)
    else Decimal(0, precision, scale)

  override def getBinary(row: Int): Array[Byte] =
    if (!isPresent(row)) Array.emptyByteArray
    else if (isNested) reader.toUnsafeBytes(evaluator.getResultIndex(row))
    else results.getBinary(evaluator.getResultIndex(row))

  private def isPresent(row: Int): Boolean = getStatus(row) == Present

  private def ensureComputed(row: Int): Int = {
    if (row >= sliceEnd || row < sliceStart) computeSlice(row)
    row
  }

  private def computeSlice(row: Int): Unit = {
    val hasResults = evaluator.evaluateSlice(row)
    sliceStart = row
    sliceEnd = evaluator.sliceEnd
    Arrays.fill(statuses, sliceStart, sliceEnd, if (hasResults) Present else Missing)
    if (hasResults && evaluator.isInOrder) copyResults() else if (hasResults) gatherResults()
  }

  private def copyResults(): Unit = {
    results.markNulls(statuses, sliceStart, Null)
    if (width == 1) results.copyValues(bytes, Platform.BYTE_ARRAY_OFFSET.toLong + sliceStart)
    if (width == 4) results.copyValues(ints, Platform.INT_ARRAY_OFFSET + 4L * sliceStart)
    if (width == 8) results.copyValues(longs, Platform.LONG_ARRAY_OFFSET + 8L * sliceStart)
  }

  private def gatherResults(): Unit = {
    var row = sliceStart
    while (row < sliceEnd) {
      val resultIndex = evaluator.getResultIndex(row)
      if (results.isNullAt(resultIndex)) statuses(row) = Null
      else if (width == 1) bytes(row) = results.getByte(resultIndex)
      else if (width == 4) ints(row) = results.getInt(resultIndex)
      else if (width == 8) longs(row) = results.getLong(resultIndex)
      row += 1
    }
  }
}

/** The status of each row of `results`. */
final class StatusVector(results: BatchResultVector) extends FlatVector(ByteType) {
  override def getByte(row: Int): Byte = results.getStatus(row)
}

/** A vector with no NULLs that is only read row by row, through the getter of its own type. */
abstract class FlatVector(dataType: DataType) extends ColumnVector(dataType) {
  override def close(): Unit = ()
  override def hasNull: Boolean = false
  override def numNulls: Int = 0
  override def isNullAt(row: Int): Boolean = false
  override def getBoolean(row: Int): Boolean = throwUnsupported
  override def getByte(row: Int): Byte = throwUnsupported
  override def getShort(row: Int): Short = throwUnsupported
  override def getInt(row: Int): Int = throwUnsupported
  override def getLong(row: Int): Long = throwUnsupported
  override def getFloat(row: Int): Float = throwUnsupported
  override def getDouble(row: Int): Double = throwUnsupported
  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal = throwUnsupported
  override def getUTF8String(row: Int): UTF8String = throwUnsupported
  override def getBinary(row: Int): Array[Byte] = throwUnsupported
  override def getArray(row: Int): ColumnarArray = throwUnsupported
  override def getMap(row: Int): ColumnarMap = throwUnsupported
  override def getChild(ordinal: Int): ColumnVector = throwUnsupported

  private def throwUnsupported: Nothing = throw new UnsupportedOperationException(
    s"this getter does not support ${dataType.sql}"
  )
}
