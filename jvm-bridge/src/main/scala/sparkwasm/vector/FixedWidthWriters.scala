package sparkwasm.vector

import org.apache.spark.sql.catalyst.expressions.{SpecializedGetters, UnsafeArrayData, UnsafeRow}
import org.apache.spark.sql.catalyst.util.ArrayData
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.ColumnVector
import org.apache.spark.unsafe.Platform

import sparkwasm.jni.Field
import sparkwasm.jni.HostAbi.Conversion

/** Values of one width, which are copied in bulk where Spark lays them out as the guest does. */
private[sparkwasm] abstract class FixedWidthWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends ColumnWriter(inputs, field, sourceType) {
  protected[this] final val width: Int = field.typeId.width
  protected[this] final val isChecked: Boolean = field.conversion == Conversion.Checked
  private[this] val sourceWidth = Types.getWidth(sourceType)
  private[this] val hasSameLayout = field.conversion == Conversion.Identity && !sourceType.isInstanceOf[DecimalType]
  private[this] val isFloatingPoint = sourceType == FloatType || sourceType == DoubleType
  private[this] val isBoolean = sourceType == BooleanType

  /** Also the offset of the row with that index. */
  override final def getSize(rowCount: Int): Long = rowCount.toLong * width

  override final def writeElements(firstRow: Int, array: ArrayData): Unit = array match {
    case it: UnsafeArrayData if hasSameLayout => copyUnsafeArray(firstRow, it)
    case _                                    => super.writeElements(firstRow, array)
  }

  override final def writeRange(firstRow: Int, vector: ColumnVector, start: Int, count: Int): Unit = {
    val data = if (hasSameLayout) VectorInternals.getValueArray(vector, start + count) else null
    if (data == null) super.writeRange(firstRow, vector, start, count)
    else {
      values.putBytes(getSize(firstRow), data, Platform.BYTE_ARRAY_OFFSET + getSize(start), getSize(count))
      if (vector.hasNull) copyNulls(firstRow, VectorInternals.getNullFlags(vector), start, count)
    }
  }

  override final def writeVector(vector: ColumnVector, start: Int, count: Int, maxBytes: Long): Int = {
    writeRange(0, vector, start, count)
    count
  }

  /** An overload with no virtual call, for the most common argument of an aggregate. */
  final def write(row: Int, source: UnsafeRow, ordinal: Int): Unit =
    if (source.isNullAt(ordinal)) writeNull(row)
    else if (hasSameLayout && width == 8) values.putLong(8L * row, source.getLong(ordinal))
    else if (hasSameLayout && width == 4) values.putInt(4L * row, source.getInt(ordinal))
    else writeValue(row, source, ordinal)

  override protected final def writePlaceholder(row: Int): Unit = values.reserve(getSize(row + 1))

  override protected final def writeValue(row: Int, source: SpecializedGetters, ordinal: Int): Unit =
    sourceWidth match {
      case 1 if isBoolean       => writeBoolean(row, source.getBoolean(ordinal))
      case 1                    => writeLong(row, source.getByte(ordinal).toLong)
      case 2                    => writeLong(row, source.getShort(ordinal).toLong)
      case 4 if isFloatingPoint => writeDouble(row, source.getFloat(ordinal).toDouble)
      case 4                    => writeLong(row, source.getInt(ordinal).toLong)
      case 8 if isFloatingPoint => writeDouble(row, source.getDouble(ordinal))
      case 8                    => writeLong(row, source.getLong(ordinal))
      case _                    =>
        val decimalType = sourceType.asInstanceOf[DecimalType]
        writeDecimal(row, source.getDecimal(ordinal, decimalType.precision, decimalType.scale))
    }

  private def copyUnsafeArray(firstRow: Int, array: UnsafeArrayData): Unit = {
    val count = array.numElements()
    val headerSize = UnsafeArrayData.calculateHeaderPortionInBytes(count)
    Bounds.checkRange(headerSize.toLong, getSize(count), array.getSizeInBytes.toLong)
    values.putBytes(getSize(firstRow), array.getBaseObject, array.getBaseOffset + headerSize, getSize(count))
    var wordIndex = 0
    while (wordIndex < (count + 63) / 64) {
      var nullBits = Platform.getLong(array.getBaseObject, array.getBaseOffset + 8 + 8L * wordIndex)
      while (nullBits != 0) {
        markNull(firstRow + 64 * wordIndex + java.lang.Long.numberOfTrailingZeros(nullBits))
        nullBits &= nullBits - 1
      }
      wordIndex += 1
    }
  }

  /** Spark keeps a flag byte for each row. At the start of a column, one multiplication packs eight into bits. */
  private def copyNulls(firstRow: Int, nullFlags: Array[Byte], start: Int, count: Int): Unit = {
    Bounds.checkRange(start.toLong, count.toLong, nullFlags.length.toLong)
    if (firstRow == 0) markValidityDirty(count / 8)
    var index = 0
    while (index + 8 <= count) {
      val flags = Platform.getLong(nullFlags, Platform.BYTE_ARRAY_OFFSET.toLong + start + index)
      if (firstRow == 0) validity.putByte(index / 8L, (~(flags * 0x0102040810204080L >>> 56)).toByte)
      else if (flags != 0) markNulls(firstRow + index, nullFlags, start + index, 8)
      index += 8
    }
    markNulls(firstRow + index, nullFlags, start + index, count - index)
  }

  private def markNulls(firstRow: Int, nullFlags: Array[Byte], start: Int, count: Int): Unit = {
    var index = 0
    while (index < count) {
      if (nullFlags(start + index) != 0) markNull(firstRow + index)
      index += 1
    }
  }
}

/** Also booleans, dates, timestamps and intervals. */
private[sparkwasm] final class IntegerWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends FixedWidthWriter(inputs, field, sourceType) {

  override def writeLong(row: Int, value: Long): Unit = {
    if (isChecked && value >> (8 * width - 1) != value >> 63) rejectValue("the value does not fit")
    if (width == 4) values.putInt(4L * row, value.toInt)
    else if (width == 8) values.putLong(8L * row, value)
    else if (width == 2) values.putShort(2L * row, value.toShort)
    else values.putByte(row.toLong, value.toByte)
  }
}

private final class FloatingPointWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends FixedWidthWriter(inputs, field, sourceType) {

  override def writeDouble(row: Int, value: Double): Unit =
    if (width == 8) values.putDouble(8L * row, value) else values.putFloat(4L * row, value.toFloat)

  override def writeLong(row: Int, value: Long): Unit = {
    if (isChecked && (value.toDouble.toLong != value || value == Long.MaxValue)) {
      rejectValue("a DOUBLE cannot hold this BIGINT exactly; pass CAST(... AS DOUBLE) to round it")
    }
    writeDouble(row, value.toDouble)
  }

  override def writeDecimal(row: Int, value: Decimal): Unit =
    writeDouble(row, if (width == 8) value.toDouble else value.toFloat.toDouble)
}

private final class DecimalWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends FixedWidthWriter(inputs, field, sourceType) {

  override def writeLong(row: Int, value: Long): Unit = writeDecimal(row, Decimal(value))

  override def writeDecimal(row: Int, value: Decimal): Unit =
    if (value.scale == field.scale && value.precision <= Decimal.MAX_LONG_DIGITS) {
      val unscaled = value.toUnscaledLong
      writeInt128(row, unscaled, unscaled >> 63)
    } else {
      val unscaled = value.toJavaBigDecimal.setScale(field.scale).unscaledValue
      writeInt128(row, unscaled.longValue, unscaled.shiftRight(64).longValue)
    }

  private def writeInt128(row: Int, low: Long, high: Long): Unit = {
    values.putLong(16L * row, low)
    values.putLong(16L * row + 8, high)
  }
}
