package sparkwasm.vector

import java.util.Arrays

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{UnsafeArrayData, UnsafeMapData, UnsafeRow}
import org.apache.spark.sql.catalyst.expressions.codegen.UnsafeRowWriter
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.types._
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatchRow}
import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** Copies results out of a vector, as values that Spark may keep indefinitely. */
final class ResultReader(vector: ResultVector) {
  private[this] val dataType = vector.dataType
  private[this] val rowView = new ColumnarBatchRow(Array[ColumnVector](vector))
  private[this] lazy val rowWriter = new UnsafeRowWriter(1)
  private[this] lazy val formatWriter = new UnsafeFormatWriter(vector, rowWriter)
  private[this] lazy val accessor = InternalRow.getAccessor(dataType)

  /** The width of an array's elements, if Spark lays them out as a guest does. */
  private[this] val bulkCopyWidth = dataType match {
    case ArrayType(BooleanType | _: DecimalType, _) => 0
    case ArrayType(element, _)                      => Types.getWidth(element)
    case _                                          => 0
  }

  def get(row: Int): Any =
    if (vector.isNullAt(row)) null
    else if (Types.isNested(dataType)) ResultReader.fromUnsafeBytes(toUnsafeBytes(row), dataType)
    else if (dataType.isInstanceOf[StringType]) getString(row)
    else {
      rowView.rowId = row
      accessor(rowView, 0)
    }

  def getString(row: Int): UTF8String = UTF8String.fromBytes(vector.toByteArray(row))

  /** An array, map or struct that is not NULL, in Spark's unsafe format. */
  def toUnsafeBytes(row: Int): Array[Byte] =
    if (bulkCopyWidth > 0 && !vector.getChild(0).hasNull) copyElements(row)
    else {
      rowWriter.reset()
      formatWriter.write(0, row)
      Arrays.copyOfRange(rowWriter.getBuffer, ResultReader.RowHeaderBytes, rowWriter.totalSize)
    }

  private def copyElements(row: Int): Array[Byte] = {
    val (count, elements) = (vector.getLength(row), vector.getChild(0).values)
    val headerSize = UnsafeArrayData.calculateHeaderPortionInBytes(count)
    val bytes = new Array[Byte](headerSize + (count * bulkCopyWidth + 7 & ~7))
    val offset = vector.getOffset(row).toLong * bulkCopyWidth
    Platform.putLong(bytes, ResultReader.ArrayOffset, count.toLong)
    elements.copyTo(offset, count.toLong * bulkCopyWidth, bytes, ResultReader.ArrayOffset + headerSize)
    bytes
  }
}

object ResultReader {
  private val ArrayOffset = Platform.BYTE_ARRAY_OFFSET.toLong

  /** What a row of one field takes, before that field's contents. */
  private final val RowHeaderBytes = 16

  def fromUnsafeBytes(bytes: Array[Byte], dataType: DataType): Any = dataType match {
    case it: StructType => toStruct(bytes, it.length)
    case _: ArrayType   => toArray(bytes)
    case _              => toMap(bytes)
  }

  /** Java code that does what `fromUnsafeBytes` does. */
  def genFromUnsafeBytesCode(bytes: String, dataType: DataType): String =
    classOf[ResultReader].getName + (dataType match {
      case it: StructType => s".toStruct($bytes, ${it.length})"
      case _: ArrayType   => s".toArray($bytes)"
      case _              => s".toMap($bytes)"
    })

  def toStruct(bytes: Array[Byte], fieldCount: Int): InternalRow = {
    val struct = new UnsafeRow(fieldCount)
    struct.pointTo(bytes, bytes.length)
    struct
  }

  def toArray(bytes: Array[Byte]): ArrayData = {
    val array = new UnsafeArrayData
    array.pointTo(bytes, ArrayOffset, bytes.length)
    array
  }

  def toMap(bytes: Array[Byte]): MapData = {
    val map = new UnsafeMapData
    map.pointTo(bytes, ArrayOffset, bytes.length)
    map
  }
}
