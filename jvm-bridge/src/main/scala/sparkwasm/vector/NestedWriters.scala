package sparkwasm.vector

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.SpecializedGetters
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.execution.vectorized.WritableColumnVector
import org.apache.spark.sql.types.{DataType, NullType}
import org.apache.spark.sql.vectorized.ColumnVector

import sparkwasm.jni.Field
import sparkwasm.jni.HostAbi.TypeId

private[sparkwasm] abstract class NestedWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends ColumnWriter(inputs, field, sourceType) {
  protected[this] final val sourceChildTypes = Types.getChildTypes(sourceType)

  /** For each child, its index in the caller's value. */
  final val sourceIndices: Array[Int] =
    if (field.typeId == TypeId.Struct) field.children.map(_.sourceIndex).toArray else field.children.indices.toArray

  // An untyped NULL has no child types, and its children get only NULLs.
  override final val children: Array[ColumnWriter] =
    field.children.toArray.zip(sourceIndices).map { case (child, sourceIndex) =>
      ColumnWriter(inputs, child, sourceChildTypes.lift(sourceIndex).getOrElse(NullType))
    }

  protected final def writeChildren(firstRow: Int, vector: ColumnVector, start: Int, count: Int): Unit = {
    var index = 0
    while (index < children.length && count > 0) {
      children(index).writeRange(firstRow, vector.getChild(sourceIndices(index)), start, count)
      index += 1
    }
  }
}

/** Arrays and maps. */
private[sparkwasm] final class ListWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends NestedWriter(inputs, field, sourceType) {
  private[this] var elementCount = 0

  override def getSize(rowCount: Int): Long =
    if (rowCount == 0) 0 else 4L * rowCount + ColumnWriter.getTotalSize(children, elementCount)

  /** Sets a row's length, and returns the child row of its first element. */
  def addElements(row: Int, count: Int): Int = {
    val firstRow = if (row == 0) 0 else elementCount
    elementCount = Math.addExact(firstRow, count)
    writeEndOffset(row, elementCount.toLong)
    firstRow
  }

  override def writeArray(row: Int, value: ArrayData): Unit =
    children(0).writeElements(addElements(row, value.numElements()), value)

  override def writeMap(row: Int, value: MapData): Unit = {
    val firstRow = addElements(row, value.numElements())
    children(0).writeElements(firstRow, value.keyArray())
    children(1).writeElements(firstRow, value.valueArray())
  }

  /** The elements of contiguous rows are written together. */
  override def writeRange(firstRow: Int, vector: ColumnVector, start: Int, count: Int): Unit = vector match {
    case it: WritableColumnVector =>
      var index, firstChildRow, pendingStart, pendingEnd = 0
      while (index < count) {
        if (it.isNullAt(start + index)) writeNull(firstRow + index)
        else {
          val offset = it.getArrayOffset(start + index)
          val length = it.getArrayLength(start + index)
          val childRow = addElements(firstRow + index, length)
          if (offset != pendingEnd || pendingStart == pendingEnd) {
            writeChildren(firstChildRow, it, pendingStart, pendingEnd - pendingStart)
            firstChildRow = childRow
            pendingStart = offset
          }
          pendingEnd = offset + length
        }
        index += 1
      }
      writeChildren(firstChildRow, it, pendingStart, pendingEnd - pendingStart)
    case _ => super.writeRange(firstRow, vector, start, count)
  }

  override protected def writeValue(row: Int, source: SpecializedGetters, ordinal: Int): Unit =
    if (children.length == 1) writeArray(row, source.getArray(ordinal)) else writeMap(row, source.getMap(ordinal))

  override protected def writePlaceholder(row: Int): Unit = { val _ = addElements(row, 0) }
}

private[sparkwasm] final class StructWriter(inputs: InputBuffers, field: Field, sourceType: DataType)
    extends NestedWriter(inputs, field, sourceType) {
  private[this] val sourceFieldCount = sourceChildTypes.size

  override def getSize(rowCount: Int): Long = ColumnWriter.getTotalSize(children, rowCount)

  override def writeStruct(row: Int, value: InternalRow): Unit = {
    var index = 0
    while (index < children.length) {
      children(index).write(row, value, sourceIndices(index))
      index += 1
    }
  }

  /** The fields of a NULL may hold anything, so only the rows between NULLs are written together. */
  override def writeRange(firstRow: Int, vector: ColumnVector, start: Int, count: Int): Unit = {
    var index, pendingStart = 0
    while (index < count) {
      if (vector.isNullAt(start + index)) {
        writeChildren(firstRow + pendingStart, vector, start + pendingStart, index - pendingStart)
        writeNull(firstRow + index)
        pendingStart = index + 1
      }
      index += 1
    }
    writeChildren(firstRow + pendingStart, vector, start + pendingStart, count - pendingStart)
  }

  override protected def writeValue(row: Int, source: SpecializedGetters, ordinal: Int): Unit =
    writeStruct(row, source.getStruct(ordinal, sourceFieldCount))

  override protected def writePlaceholder(row: Int): Unit = children.foreach(_.writeNull(row))
}
