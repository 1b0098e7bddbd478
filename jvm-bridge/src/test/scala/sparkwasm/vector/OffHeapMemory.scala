package sparkwasm.vector

import scala.collection.mutable

import org.apache.spark.sql.types.DataType
import org.apache.spark.unsafe.Platform

import sparkwasm.jni.{Field, InputMemory}
import sparkwasm.jni.HostAbi._

/** Allocates input buffers as a guest does, and moves each one that grows. */
private final class OffHeapMemory extends InputMemory with AutoCloseable {
  private val buffers = mutable.Map.empty[Int, (Long, Long)].withDefaultValue((0L, 0L))
  private val allocations = mutable.Buffer.empty[Long]

  override def reserve(bufferIndex: Int, size: Long): Long = {
    val ((oldAddress, oldSize), address) = (buffers(bufferIndex), allocate(size))
    Platform.setMemory(address, if (bufferIndex % 3 == 0) -1 else 0, size)
    Platform.copyMemory(null, oldAddress, null, address, oldSize)
    buffers(bufferIndex) = (address, size)
    address
  }

  override def fail(kind: ErrorKind, message: String): Unit = throw new IllegalArgumentException(s"$kind: $message")

  override def close(): Unit = allocations.foreach(Platform.freeMemory)

  def readBytes(bufferIndex: Int, count: Int): Seq[Int] = {
    val (address, size) = buffers(bufferIndex)
    assert(count <= size)
    Seq.tabulate(count)(index => Platform.getByte(null, address + index) & 0xff)
  }

  /** The written column as a result, which is what a guest's identity function would return. */
  def toResultVector(field: Field, dataType: DataType, rowCount: Int): ResultVector = {
    val columnsAddress = allocate(64L * RESULT_COLUMN_SIZE)
    val columnIndices = Iterator.from(0)
    def describe(field: Field, rowCount: Int): Unit = {
      val index = columnIndices.next()
      def put(offset: Int, value: Long) =
        Platform.putLong(null, columnsAddress + index * RESULT_COLUMN_SIZE + offset, value)

      val validity = buffers(3 * index)
      val offsets = if (buffers.contains(3 * index + 1)) buffers(3 * index + 1)._1 else reserve(3 * index + 1, 4)
      val hasOffsets = field.typeId.width == 0 && field.typeId != TypeId.Struct
      val endOffset = if (hasOffsets) Platform.getInt(null, offsets + 4L * rowCount) else rowCount
      val valuesSize = if (field.children.nonEmpty) 0 else endOffset * (field.typeId.width max 1)
      assert(valuesSize <= buffers(3 * index + 2)._2)
      put(ROW_COUNT_OFFSET, rowCount.toLong)
      put(VALIDITY_ADDRESS_OFFSET, validity._1)
      put(VALIDITY_SIZE_OFFSET, validity._2 min (rowCount + 7L) / 8)
      put(OFFSETS_ADDRESS_OFFSET, offsets)
      put(VALUES_ADDRESS_OFFSET, buffers(3 * index + 2)._1)
      put(VALUES_SIZE_OFFSET, valuesSize.toLong)
      field.children.foreach(describe(_, endOffset))
    }
    describe(field, rowCount)
    val vector = new ResultVector(dataType)
    vector.pointTo(columnsAddress)
    vector
  }

  private def allocate(size: Long): Long = {
    allocations += Platform.allocateMemory(size)
    allocations.last
  }
}
