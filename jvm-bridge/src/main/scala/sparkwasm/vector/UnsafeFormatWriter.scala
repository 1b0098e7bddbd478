package sparkwasm.vector

import org.apache.spark.sql.catalyst.expressions.codegen.{UnsafeArrayWriter, UnsafeRowWriter, UnsafeWriter}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.Platform

/**
 * Writes a vector's values into a row or an array of Spark's unsafe format. Spark's own projection would allocate a
 * `UTF8String` of each string, which costs more than all the rest.
 */
private[vector] final class UnsafeFormatWriter(vector: ResultVector, private val output: UnsafeWriter) {
  private[this] val dataType = vector.dataType
  private[this] val width = UnsafeFormatWriter.getElementWidth(dataType)

  private[this] val children: Array[UnsafeFormatWriter] = dataType match {
    case struct: StructType =>
      val rowWriter = new UnsafeRowWriter(output, struct.length)
      Array.tabulate(struct.length)(index => new UnsafeFormatWriter(vector.getChild(index), rowWriter))
    case _ =>
      Types.getChildTypes(dataType).toArray.zipWithIndex.map { case (elementType, index) =>
        new UnsafeFormatWriter(
          vector.getChild(index),
          new UnsafeArrayWriter(output, UnsafeFormatWriter.getElementWidth(elementType))
        )
      }
  }

  def write(ordinal: Int, row: Int): Unit = dataType match {
    // A wide decimal takes space in a row even if it is NULL.
    case it: DecimalType =>
      output.write(ordinal, vector.getDecimal(row, it.precision, it.scale), it.precision, it.scale)
    case _ if vector.isNullAt(row)                 => writeNull(ordinal)
    case _: StringType | _: BinaryType             => writeBytes(ordinal, row)
    case _: StructType | _: ArrayType | _: MapType =>
      val start = output.cursor
      writeNested(row)
      output.setOffsetAndSizeFromPreviousCursor(ordinal, start)
    case _: BooleanType  => output.write(ordinal, vector.getBoolean(row))
    case _ if width == 1 => output.write(ordinal, vector.getByte(row))
    case _ if width == 2 => output.write(ordinal, vector.getShort(row))
    case _ if width == 4 => output.write(ordinal, vector.getInt(row))
    case _               => output.write(ordinal, vector.getLong(row))
  }

  private def writeNull(ordinal: Int): Unit = width match {
    case 1 => output.setNull1Bytes(ordinal)
    case 2 => output.setNull2Bytes(ordinal)
    case 4 => output.setNull4Bytes(ordinal)
    case _ => output.setNull8Bytes(ordinal)
  }

  private def writeBytes(ordinal: Int, row: Int): Unit = {
    val start = output.cursor
    val length = vector.getLength(row)
    val padding = -length & 7
    output.grow(length + padding)
    Bounds.checkArray(output.getBuffer, start.toLong, (length + padding).toLong)
    // Spark compares and hashes rows by their bytes, so padding must be zero.
    if (padding > 0) Platform.putLong(output.getBuffer, start.toLong + length + padding - 8, 0L)
    vector.copyBytes(row, output.getBuffer, start - Platform.BYTE_ARRAY_OFFSET)
    output.increaseCursor(length)
    output.setOffsetAndSizeFromPreviousCursor(ordinal, start)
    output.increaseCursor(padding)
  }

  private def writeNested(row: Int): Unit = dataType match {
    case _: ArrayType => children(0).writeElements(vector.getOffset(row), vector.getLength(row))
    case _: MapType   =>
      output.grow(8)
      output.increaseCursor(8)
      val keysStart = output.cursor
      children(0).writeElements(vector.getOffset(row), vector.getLength(row))
      Platform.putLong(output.getBuffer, keysStart - 8L, (output.cursor - keysStart).toLong)
      children(1).writeElements(vector.getOffset(row), vector.getLength(row))
    case _ =>
      var index = 0
      while (index < children.length) {
        if (index == 0) children(0).output.asInstanceOf[UnsafeRowWriter].resetRowWriter()
        children(index).write(index, row)
        index += 1
      }
  }

  private def writeElements(firstRow: Int, count: Int): Unit = {
    output.asInstanceOf[UnsafeArrayWriter].initialize(count)
    var index = 0
    while (index < count) {
      write(index, firstRow + index)
      index += 1
    }
  }
}

private object UnsafeFormatWriter {
  def getElementWidth(dataType: DataType): Int =
    Some(Types.getWidth(dataType)).filter(it => it > 0 && it < 8).getOrElse(8)
}
