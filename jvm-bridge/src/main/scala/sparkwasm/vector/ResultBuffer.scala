package sparkwasm.vector

import java.util.Arrays

import org.apache.spark.unsafe.Platform
import org.apache.spark.unsafe.types.UTF8String

/** One buffer of a result: either a view of a guest's memory, or a growable copy on the heap. */
private[vector] final class ResultBuffer {

  /** Null for a view. */
  private var base: Array[Byte] = _
  private var baseOffset = 0L
  var size = 0

  def pointTo(address: Long, size: Long): Unit = {
    baseOffset = address
    this.size = size.toInt
  }

  /** Adds uninitialised bytes to the end of the copy. */
  def extend(length: Int): Unit = {
    val newSize = Math.addExact(size, length)
    // One byte stays unused: `UTF8String.clone` does not copy a string that spans its whole array.
    if (base == null || newSize >= base.length) {
      base = Arrays.copyOf(if (base == null) Array.emptyByteArray else base, math.max(newSize + 1, newSize + size))
      baseOffset = Platform.BYTE_ARRAY_OFFSET.toLong
    }
    size = newSize
  }

  def append(other: ResultBuffer): Unit = if (other.size > 0) {
    extend(other.size)
    other.copyTo(0, other.size.toLong, base, baseOffset + size - other.size)
  }

  /** The target is a base and an offset, as `Platform` takes them. */
  def copyTo(offset: Long, length: Long, targetBase: AnyRef, targetOffset: Long): Unit = {
    Bounds.checkArray(targetBase, targetOffset, length)
    Platform.copyMemory(base, getOffset(offset, length), targetBase, targetOffset, length)
  }

  /** `System.arraycopy` is faster for short values, but only a copy on the heap can use it. */
  def copyToArray(offset: Int, length: Int, target: Array[Byte], targetIndex: Int): Unit = {
    Bounds.checkRange(offset.toLong, length.toLong, size.toLong)
    if (base != null) System.arraycopy(base, offset, target, targetIndex, length)
    else copyTo(offset.toLong, length.toLong, target, Platform.BYTE_ARRAY_OFFSET.toLong + targetIndex)
  }

  def getString(offset: Int, length: Int): UTF8String =
    UTF8String.fromAddress(base, getOffset(offset.toLong, length.toLong), length)

  // These index the buffer as an array of their type.

  def getByte(index: Int): Byte = Platform.getByte(base, getOffset(index.toLong, 1))
  def getShort(index: Int): Short = Platform.getShort(base, getOffset(2L * index, 2))
  def getInt(index: Int): Int = Platform.getInt(base, getOffset(4L * index, 4))
  def getLong(index: Int): Long = Platform.getLong(base, getOffset(8L * index, 8))
  def getFloat(index: Int): Float = Platform.getFloat(base, getOffset(4L * index, 4))
  def getDouble(index: Int): Double = Platform.getDouble(base, getOffset(8L * index, 8))

  def putByte(index: Int, value: Int): Unit = base(index) = value.toByte
  def putInt(index: Int, value: Int): Unit = Platform.putInt(base, getOffset(4L * index, 4), value)

  private def getOffset(offset: Long, length: Long): Long = {
    Bounds.checkRange(offset, length, size.toLong)
    baseOffset + offset
  }
}
