package sparkwasm.vector

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.unsafe.Platform

import sparkwasm.jni.InputMemory

/** The input buffers of one call site, in the contract's order. */
final class InputBuffers(private[vector] val memory: InputMemory) {
  private[this] val buffers = ArrayBuffer.empty[InputBuffer]

  /** Whether any writer has marked a NULL since this was last reset. */
  var hasNulls = false

  private[vector] def addBuffer(): InputBuffer = {
    buffers += new InputBuffer(memory, buffers.size)
    buffers.last
  }

  def invalidateAddresses(): Unit = buffers.foreach(_.invalidateAddress())
}

/** A buffer in a guest's memory. Every access first grows it to cover the bytes accessed. */
private[vector] final class InputBuffer(memory: InputMemory, index: Int) {
  private[this] var address = 0L
  private[this] var capacity = 0L

  def getByte(offset: Long): Byte = Platform.getByte(null, reserveAddress(offset, 1))

  def putByte(offset: Long, value: Byte): Unit = Platform.putByte(null, reserveAddress(offset, 1), value)
  def putShort(offset: Long, value: Short): Unit = Platform.putShort(null, reserveAddress(offset, 2), value)
  def putInt(offset: Long, value: Int): Unit = Platform.putInt(null, reserveAddress(offset, 4), value)
  def putLong(offset: Long, value: Long): Unit = Platform.putLong(null, reserveAddress(offset, 8), value)
  def putFloat(offset: Long, value: Float): Unit = Platform.putFloat(null, reserveAddress(offset, 4), value)
  def putDouble(offset: Long, value: Double): Unit = Platform.putDouble(null, reserveAddress(offset, 8), value)

  def putBytes(offset: Long, sourceBase: AnyRef, sourceOffset: Long, length: Long): Unit = {
    Bounds.checkArray(sourceBase, sourceOffset, length)
    Platform.copyMemory(sourceBase, sourceOffset, null, reserveAddress(offset, length), length)
  }

  def fill(length: Long, value: Byte): Unit = Platform.setMemory(reserveAddress(0, length), value, length)

  def reserve(size: Long): Unit = if (size > capacity) grow(size)

  def invalidateAddress(): Unit = capacity = 0

  private def reserveAddress(offset: Long, length: Long): Long = {
    reserve(offset + length)
    Bounds.checkRange(offset, length, capacity)
    address + offset
  }

  private def grow(size: Long): Unit = {
    val newCapacity = size + math.min(size / 2, 1L << 20) + 8
    address = memory.reserve(index, newCapacity)
    capacity = newCapacity
  }
}
