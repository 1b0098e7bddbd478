package sparkwasm.vector

import org.apache.spark.sql.catalyst.expressions.{SpecializedGetters, UnsafeArrayData, UnsafeRow}
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector
import org.apache.spark.sql.types.{BinaryType, DataType}
import org.apache.spark.sql.vectorized.ColumnVector
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.jni.Field

/** Strings and binary values. The guest validates a string's UTF-8, if it reads it as one. */
private final class BinaryWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends ColumnWriter(inputs, field, sourceType) {
  private[this] val isBinary = sourceType == BinaryType
  private[this] var endOffset = 0L

  override def getSize(rowCount: Int): Long = if (rowCount == 0) 0 else endOffset + 4L * rowCount

  override def writeString(row: Int, value: UTF8String): Unit =
    writeBytes(row, value.getBaseObject, value.getBaseOffset, value.numBytes)

  override def writeBinary(row: Int, value: Array[Byte]): Unit =
    writeBytes(row, value, Platform.BYTE_ARRAY_OFFSET.toLong, value.length)

  override def writeVector(vector: ColumnVector, start: Int, count: Int, maxBytes: Long): Int =
    if (!supportsBulkCopy(vector)) super.writeVector(vector, start, count, maxBytes)
    else copyRange(0, vector.asInstanceOf[OnHeapColumnVector], start, count, maxBytes)

  override def writeRange(firstRow: Int, vector: ColumnVector, start: Int, count: Int): Unit =
    if (!supportsBulkCopy(vector)) super.writeRange(firstRow, vector, start, count)
    else { val _ = copyRange(firstRow, vector.asInstanceOf[OnHeapColumnVector], start, count, Long.MaxValue) }

  override protected def writeValue(row: Int, source: SpecializedGetters, ordinal: Int): Unit = source match {
    case it: UnsafeRow       => writeUnsafeField(row, it.getBaseObject, it.getBaseOffset, it.getLong(ordinal))
    case it: UnsafeArrayData => writeUnsafeField(row, it.getBaseObject, it.getBaseOffset, it.getLong(ordinal))
    case _ if isBinary       => writeBinary(row, source.getBinary(ordinal))
    case _                   => writeString(row, source.getUTF8String(ordinal))
  }

  override protected def writePlaceholder(row: Int): Unit = {
    if (row == 0) endOffset = 0
    writeEndOffset(row, endOffset)
  }

  /** The unsafe format's own getters would copy the bytes, or allocate a `UTF8String`. */
  private def writeUnsafeField(row: Int, base: AnyRef, baseOffset: Long, offsetAndSize: Long): Unit =
    writeBytes(row, base, baseOffset + (offsetAndSize >> 32), offsetAndSize.toInt)

  private def writeBytes(row: Int, base: AnyRef, offset: Long, length: Int): Unit = {
    if (row == 0) endOffset = 0
    appendBytes(base, offset, length)
    writeEndOffset(row, endOffset)
  }

  private def appendBytes(base: AnyRef, offset: Long, length: Int): Unit = {
    values.putBytes(endOffset, base, offset, length.toLong)
    endOffset += length
  }

  private def supportsBulkCopy(vector: ColumnVector): Boolean = vector match {
    case it: OnHeapColumnVector => !it.hasDictionary && VectorInternals.getValueArray(it.arrayData, 0) != null
    case _                      => false
  }

  /** Contiguous values, as a file reader produces, take one copy. Returns the number of rows written. */
  private def copyRange(firstRow: Int, vector: OnHeapColumnVector, start: Int, count: Int, maxBytes: Long): Int = {
    val data = VectorInternals.getValueArray(vector.arrayData, 0)
    var index, pendingStart, pendingEnd = 0
    if (firstRow == 0) endOffset = 0
    while (index < count && endOffset + pendingEnd - pendingStart < maxBytes) {
      if (vector.isNullAt(start + index)) markNull(firstRow + index)
      else {
        val valueStart = vector.getArrayOffset(start + index)
        if (valueStart != pendingEnd) {
          appendBytes(data, Platform.BYTE_ARRAY_OFFSET.toLong + pendingStart, pendingEnd - pendingStart)
          pendingStart = valueStart
        }
        pendingEnd = valueStart + vector.getArrayLength(start + index)
      }
      writeEndOffset(firstRow + index, endOffset + pendingEnd - pendingStart)
      index += 1
    }
    appendBytes(data, Platform.BYTE_ARRAY_OFFSET.toLong + pendingStart, pendingEnd - pendingStart)
    index
  }
}
