package sparkwasm.vector

import java.math.{BigDecimal => JavaDecimal, BigInteger}
import java.nio.ByteBuffer

import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray, ColumnarMap}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.jni.HostAbi._

/**
 * A column of results that the host has validated. A vector either points to a guest's memory, which is valid only
 * until the guest is next written to or called, or owns the copies that are appended to it.
 */
final class ResultVector(dataType: DataType) extends ColumnVector(dataType) {
  private val children: Array[ResultVector] = Types.getChildTypes(dataType).map(new ResultVector(_)).toArray
  private val validity, offsets = new ResultBuffer
  private[vector] val values = new ResultBuffer
  private[this] val hasOffsets = Types.getWidth(dataType) == 0 && !dataType.isInstanceOf[StructType]
  private var rowCount = 0

  def numRows: Int = rowCount

  def getValuesSize: Long = values.size + children.map(_.getValuesSize).sum

  /** Reads the host's `ResultColumn`s from `address` on, and returns the address after them. */
  def pointTo(address: Long): Long = {
    def read(offset: Int) = Platform.getLong(null, address + offset)

    rowCount = read(ROW_COUNT_OFFSET).toInt
    validity.pointTo(read(VALIDITY_ADDRESS_OFFSET), read(VALIDITY_SIZE_OFFSET))
    if (hasOffsets) offsets.pointTo(read(OFFSETS_ADDRESS_OFFSET), 4L * rowCount + 4)
    values.pointTo(read(VALUES_ADDRESS_OFFSET), read(VALUES_SIZE_OFFSET))
    if (children.length == 0) address + RESULT_COLUMN_SIZE else pointChildrenTo(address + RESULT_COLUMN_SIZE)
  }

  def clear(): Unit = {
    rowCount = 0
    validity.size = 0
    offsets.size = 0
    values.size = 0
    var index = 0
    while (index < children.length) {
      children(index).clear()
      index += 1
    }
  }

  def append(other: ResultVector): Unit = {
    appendNulls(other)
    if (hasOffsets) appendOffsets(other)
    values.append(other.values)
    var index = 0
    while (index < children.length) {
      children(index).append(other.children(index))
      index += 1
    }
    rowCount += other.rowCount
  }

  /** Copies values of a fixed width into a primitive array of that width, at a `Platform` offset. */
  def copyValues(array: AnyRef, offset: Long): Unit = values.copyTo(0, values.size.toLong, array, offset)

  /** Sets `flags(start + row)` to `nullFlag` for each row that is NULL. */
  def markNulls(flags: Array[Byte], start: Int, nullFlag: Byte): Unit = {
    var wordIndex = 0
    // The guest chooses the bits after the last row, so a word that has any is read row by row.
    while (wordIndex < math.min(validity.size / 8, rowCount / 64)) {
      var nullBits = ~validity.getLong(wordIndex)
      while (nullBits != 0) {
        flags(start + 64 * wordIndex + java.lang.Long.numberOfTrailingZeros(nullBits)) = nullFlag
        nullBits &= nullBits - 1
      }
      wordIndex += 1
    }
    (64 * wordIndex until math.min(rowCount, 8 * validity.size)).foreach { row =>
      if (isNullAt(row)) flags(start + row) = nullFlag
    }
  }

  def getOffset(row: Int): Int = offsets.getInt(row)
  def getLength(row: Int): Int = offsets.getInt(row + 1) - offsets.getInt(row)

  override def hasNull: Boolean = validity.size > 0
  override def numNulls: Int = (0 until rowCount).count(isNullAt)
  override def isNullAt(row: Int): Boolean =
    row >> 3 < validity.size && (validity.getByte(row >> 3) >> (row & 7) & 1) == 0

  override def getBoolean(row: Int): Boolean = values.getByte(row) != 0
  override def getByte(row: Int): Byte = values.getByte(row)
  override def getShort(row: Int): Short = values.getShort(row)
  override def getInt(row: Int): Int = values.getInt(row)
  override def getLong(row: Int): Long = values.getLong(row)
  override def getFloat(row: Int): Float = values.getFloat(row)
  override def getDouble(row: Int): Double = values.getDouble(row)

  // Spark reads some objects without first checking for NULL.

  override def getDecimal(row: Int, precision: Int, scale: Int): Decimal = {
    val low = values.getLong(2 * row)
    val high = values.getLong(2 * row + 1)
    if (isNullAt(row)) null
    else if (precision <= Decimal.MAX_LONG_DIGITS) Decimal.createUnsafe(low, precision, scale)
    else {
      val unscaled = new BigInteger(ByteBuffer.allocate(16).putLong(high).putLong(low).array)
      Decimal(new JavaDecimal(unscaled, scale), precision, scale)
    }
  }

  override def getUTF8String(row: Int): UTF8String =
    if (isNullAt(row)) null else values.getString(getOffset(row), getLength(row))

  override def getBinary(row: Int): Array[Byte] = if (isNullAt(row)) null else toByteArray(row)

  def toByteArray(row: Int): Array[Byte] = {
    val bytes = new Array[Byte](getLength(row))
    copyBytes(row, bytes, 0)
    bytes
  }

  def copyBytes(row: Int, target: Array[Byte], targetIndex: Int): Unit =
    values.copyToArray(getOffset(row), getLength(row), target, targetIndex)

  override def getArray(row: Int): ColumnarArray =
    if (isNullAt(row)) null else new ColumnarArray(children(0), getOffset(row), getLength(row))
  override def getMap(row: Int): ColumnarMap =
    if (isNullAt(row)) null else new ColumnarMap(children(0), children(1), getOffset(row), getLength(row))
  override def getChild(ordinal: Int): ResultVector = children(ordinal)
  override def close(): Unit = ()

  private def pointChildrenTo(address: Long): Long = {
    var nextAddress = address
    var index = 0
    while (index < children.length) {
      nextAddress = children(index).pointTo(nextAddress)
      index += 1
    }
    nextAddress
  }

  private def appendNulls(other: ResultVector): Unit =
    if (rowCount == 0) {
      validity.append(other.validity)
      // The guest chooses the bits after the last row, and later rows will use them.
      val lastIndex = other.rowCount / 8
      if (lastIndex < validity.size) validity.putByte(lastIndex, validity.getByte(lastIndex) | -1 << other.rowCount % 8)
    } else {
      (0 until math.min(other.rowCount, 8 * other.validity.size)).foreach { row =>
        if (other.isNullAt(row)) setNull(rowCount + row)
      }
    }

  private def setNull(row: Int): Unit = {
    while (validity.size <= row / 8) {
      validity.extend(1)
      validity.putByte(validity.size - 1, -1)
    }
    validity.putByte(row / 8, validity.getByte(row / 8) & ~(1 << row % 8))
  }

  private def appendOffsets(other: ResultVector): Unit = {
    val shift = if (rowCount == 0) 0 else getOffset(rowCount)
    offsets.size = 4 * rowCount
    offsets.extend(4 * other.rowCount + 4)
    var row = 0
    while (row <= other.rowCount) {
      offsets.putInt(rowCount + row, shift + other.getOffset(row))
      row += 1
    }
  }
}
