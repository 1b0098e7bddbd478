package sparkwasm.vector

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray}
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.jni.Field
import sparkwasm.jni.HostAbi.{ErrorKind, TypeId}

/**
 * Writes one column of arguments into a guest, with the conversion that the host has chosen for `field`.
 *
 * Rows are written in order, and writing row 0 restarts the column. A writer implements the typed methods that its
 * binding can need, and generated code calls those directly.
 */
abstract class ColumnWriter(inputs: InputBuffers, field: Field, sourceType: DataType) {
  protected[this] final val validity: InputBuffer = inputs.addBuffer()
  private[this] val offsets = inputs.addBuffer()
  protected[this] final val values: InputBuffer = inputs.addBuffer()

  /** The prefix of `validity` that may have a cleared bit. */
  private[this] var dirtyValidityBytes = 0

  def children: Array[ColumnWriter] = ColumnWriter.NoChildren

  def writeLong(row: Int, value: Long): Unit = throwTypeMismatch()
  def writeDouble(row: Int, value: Double): Unit = throwTypeMismatch()
  def writeDecimal(row: Int, value: Decimal): Unit = throwTypeMismatch()
  def writeString(row: Int, value: UTF8String): Unit = throwTypeMismatch()
  def writeBinary(row: Int, value: Array[Byte]): Unit = throwTypeMismatch()
  def writeArray(row: Int, value: ArrayData): Unit = throwTypeMismatch()
  def writeMap(row: Int, value: MapData): Unit = throwTypeMismatch()
  def writeStruct(row: Int, value: InternalRow): Unit = throwTypeMismatch()

  final def writeBoolean(row: Int, value: Boolean): Unit = writeLong(row, if (value) 1 else 0)

  final def writeNull(row: Int): Unit = {
    markNull(row)
    writePlaceholder(row)
  }

  final def write(row: Int, source: SpecializedGetters, ordinal: Int): Unit =
    if (source.isNullAt(ordinal)) writeNull(row) else writeValue(row, source, ordinal)

  /** Writes an array's elements as the rows from `firstRow` on. */
  def writeElements(firstRow: Int, array: ArrayData): Unit = array match {
    case it: ColumnarArray if VectorInternals.getVector(it) != null =>
      writeRange(firstRow, VectorInternals.getVector(it), VectorInternals.getOffset(it), it.numElements())
    case _ => writeEachElement(firstRow, array)
  }

  /** Writes `count` rows of a vector as the rows from `firstRow` on, in bulk where it can. */
  def writeRange(firstRow: Int, vector: ColumnVector, start: Int, count: Int): Unit =
    writeEachElement(firstRow, new ColumnarArray(vector, start, count))

  /** Restarts the column with rows of a vector. Stops early once past `maxBytes`, and returns the rows written. */
  def writeVector(vector: ColumnVector, start: Int, count: Int, maxBytes: Long): Int = {
    var rowCount = 0
    while (rowCount < count && getSize(rowCount) < maxBytes) {
      // The size of a range is known only once it is written, so ranges stay short.
      val rangeLength = math.min(count - rowCount, math.min(rowCount / 4 + 1, 32))
      writeRange(rowCount, vector, start + rowCount, rangeLength)
      rowCount += rangeLength
    }
    rowCount
  }

  /** Approximately the bytes in the column, which now has `rowCount` rows. */
  def getSize(rowCount: Int): Long

  /** Makes every row not NULL again. */
  final def clearNulls(): Unit = {
    if (dirtyValidityBytes > 0) validity.fill(dirtyValidityBytes.toLong, -1)
    dirtyValidityBytes = 0
    children.foreach(_.clearNulls())
  }

  protected def writeValue(row: Int, source: SpecializedGetters, ordinal: Int): Unit

  /** Writes the value slot of a NULL. */
  protected def writePlaceholder(row: Int): Unit

  protected final def markNull(row: Int): Unit = {
    val index = row >> 3
    markValidityDirty(index + 1)
    validity.putByte(index.toLong, (validity.getByte(index.toLong) & ~(1 << (row & 7))).toByte)
  }

  /** For a caller that will clear bits in the first `size` bytes of `validity`. */
  protected final def markValidityDirty(size: Int): Unit = {
    dirtyValidityBytes = math.max(dirtyValidityBytes, size)
    inputs.hasNulls = true
  }

  protected final def writeEndOffset(row: Int, offset: Long): Unit = offsets.putInt(4L * row + 4, offset.toInt)

  protected final def rejectValue(reason: String): Unit =
    inputs.memory.fail(ErrorKind.InvalidArgument, s"argument `${field.name}`: $reason")

  private def writeEachElement(firstRow: Int, array: ArrayData): Unit = {
    var index = 0
    val count = array.numElements()
    while (index < count) {
      write(firstRow + index, array, index)
      index += 1
    }
  }

  private def throwTypeMismatch(): Unit =
    throw new IllegalStateException(s"${sourceType.sql} is not bound to a ${field.typeId}")
}

object ColumnWriter {
  private val NoChildren = Array.empty[ColumnWriter]

  def apply(inputs: InputBuffers, field: Field, sourceType: DataType): ColumnWriter = field.typeId match {
    case TypeId.String | TypeId.Binary   => new BinaryWriter(inputs, field, sourceType)
    case TypeId.Decimal                  => new DecimalWriter(inputs, field, sourceType)
    case TypeId.Float32 | TypeId.Float64 => new FloatingPointWriter(inputs, field, sourceType)
    case TypeId.List | TypeId.Map        => new ListWriter(inputs, field, sourceType)
    case TypeId.Struct                   => new StructWriter(inputs, field, sourceType)
    case _                               => new IntegerWriter(inputs, field, sourceType)
  }

  def getTotalSize(writers: Array[ColumnWriter], rowCount: Int): Long = {
    var total = 0L
    var index = 0
    while (index < writers.length) {
      total += writers(index).getSize(rowCount)
      index += 1
    }
    total
  }

  /** The name of the method that takes a value of this type. */
  def getWriteMethodName(sourceType: DataType): String = sourceType match {
    case BooleanType                         => "writeBoolean"
    case FloatType | DoubleType              => "writeDouble"
    case _: DecimalType                      => "writeDecimal"
    case _ if Types.getWidth(sourceType) > 0 => "writeLong"
    case BinaryType                          => "writeBinary"
    case _: ArrayType                        => "writeArray"
    case _: MapType                          => "writeMap"
    case _: StructType                       => "writeStruct"
    case _                                   => "writeString"
  }
}
