package sparkwasm.runtime

import scala.collection.mutable.ArrayBuffer
import scala.util.control.NonFatal

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.types.{BinaryType, IntegerType}

import sparkwasm.jni.Field
import sparkwasm.jni.HostAbi.{ErrorKind, Operation, TARGET_BATCH_BYTES, TypeId}
import sparkwasm.vector.{ColumnWriter, IntegerWriter, ResultVector, Types}

/** One group's state: in a slot of a guest, or serialized, or neither while the group is empty. */
final class AggregationBuffer private[runtime] (private[runtime] var serializedState: Array[Byte]) {

  /** Null unless the state is in a guest. */
  private[runtime] var callSite: AggregateCallSite = _
  private[runtime] var slot = 0
  private[runtime] var wasEvicted = false

  /** Why the state could not be serialized when its call site closed. */
  private[runtime] var serializationError: Throwable = _
}

/**
 * Keeps the states of groups in a guest, and adds rows to them in batches.
 *
 * Spark never says that it has finished with a buffer. So there are few slots, and an evicted state is serialized.
 */
final class AggregateCallSite private[runtime] (state: TaskInvokerState, call: Call) extends CallSite(state, call) {
  import AggregateCallSite._

  private[this] val slotWriter = new IntegerWriter(inputs, Field("group", TypeId.Int32), IntegerType)
  private[this] val stateWriter = ColumnWriter(inputs, Field("state", TypeId.Binary), BinaryType)
  private[this] val serializedStates = new ResultVector(BinaryType)
  private[this] val variableWidthWriters =
    variableIndices.filter(it => Types.getWidth(call.argumentTypes(it)) == 0).map(writers)

  private[this] val slots = ArrayBuffer.empty[AggregationBuffer]
  private[this] var freeSlots = List.empty[Int]
  private[this] var nextSlotToEvict = 0
  private[this] var lastFinished: AggregationBuffer = _
  private[this] var maxStateBytes = UnknownSize
  private[this] var pendingRowCount = 0
  private[this] var batchRowLimit = 1

  private[runtime] def update(buffer: AggregationBuffer, source: InternalRow, ordinals: Array[Int]): Unit = {
    loadIntoGuest(buffer)
    if (pendingRowCount == 0) beginInput()
    writeRow(pendingRowCount, source, ordinals)
    slotWriter.writeLong(pendingRowCount, buffer.slot.toLong)
    pendingRowCount += 1
    val isFull = pendingRowCount == math.min(batchRowLimit, MaxPendingRows) ||
      ColumnWriter.getTotalSize(variableWidthWriters, pendingRowCount) > TARGET_BATCH_BYTES
    if (isFull) flushRows()
  }

  private[runtime] def merge(buffer: AggregationBuffer, serializedState: Array[Byte]): Unit = {
    selectSingleGroup(buffer)
    stateWriter.writeBinary(0, serializedState)
    maxStateBytes = math.max(maxStateBytes, serializedState.length.toLong)
    val _ = nativeCallSite.call(Operation.Merge, 1)
  }

  private[runtime] def finish(buffer: AggregationBuffer): Any = {
    selectSingleGroup(buffer)
    val _ = readResult(nativeCallSite.call(Operation.Finish, 1))
    lastFinished = buffer
    reader.get(0)
  }

  private[runtime] def serialize(buffer: AggregationBuffer): Unit = {
    loadIntoGuest(buffer)
    serializeBatch(Array(buffer))
  }

  /** Serializes those of the buffers whose state is in this guest. The first shows how large a state is. */
  private[runtime] def serializeAll(buffers: Array[AggregationBuffer]): Unit = {
    val resident = buffers.filter(_.callSite eq this)
    resident.headOption.foreach(serialize)
    resident.drop(1).grouped(if (areStatesSmall) SerializationBatchSize else 1).foreach(serializeBatch)
  }

  private[runtime] def getPeakMemory: Long = nativeCallSite.getStatistics.peakMemoryBytes

  /** Some of Spark's operators, such as `observe`, use a buffer after its task has ended. */
  override private[runtime] def close(recordMetrics: Boolean): Unit = {
    try slots.filter(_ != null).foreach(serialize)
    catch { case NonFatal(error) => slots.filter(_ != null).foreach(_.serializationError = error) }
    super.close(recordMetrics)
  }

  private def loadIntoGuest(buffer: AggregationBuffer): Unit = {
    if (isInvalidated && slots.nonEmpty)
      nativeCallSite.fail(ErrorKind.Internal, "its groups were discarded after an earlier error")
    if (buffer.callSite ne this) {
      if (pendingRowCount == 0) beginInput()
      buffer.slot = allocateSlot(isReload = buffer.wasEvicted)
      buffer.callSite = this
      slots(buffer.slot) = buffer
      val serializedState = buffer.serializedState
      buffer.serializedState = null
      if (serializedState != null) merge(buffer, serializedState)
    }
  }

  private def allocateSlot(isReload: Boolean): Int = {
    if (freeSlots.isEmpty) addOrEvictSlots(isReload)
    val slot = freeSlots.head
    freeSlots = freeSlots.tail
    slot
  }

  private def areStatesSmall: Boolean = maxStateBytes != UnknownSize && maxStateBytes <= SmallStateBytes

  /** Small states are evicted many at a time, in one call. A large one is evicted as soon as it has been finished. */
  private def addOrEvictSlots(isReload: Boolean): Unit = {
    val mayGrow = slots.size < InitialSlotCount || isReload && slots.size * (maxStateBytes + 64) < MaxResidentBytes
    if (!areStatesSmall && !isReload && lastFinished != null && (lastFinished.callSite eq this)) {
      evictGroups(lastFinished.slot, 1)
    } else if (mayGrow) {
      freeSlots ::= slots.size
      slots += null
    } else {
      val count = if (areStatesSmall) math.min(SerializationBatchSize, slots.size - nextSlotToEvict) else 1
      evictGroups(nextSlotToEvict, count)
      nextSlotToEvict = (nextSlotToEvict + count) % slots.size
    }
  }

  private def evictGroups(firstSlot: Int, count: Int): Unit = {
    val buffers = Array.tabulate(count)(it => slots(firstSlot + it))
    buffers.foreach(_.wasEvicted = true)
    serializeBatch(buffers)
  }

  private def serializeBatch(buffers: Array[AggregationBuffer]): Unit = {
    flushRows()
    buffers.indices.foreach(row => slotWriter.writeLong(row, buffers(row).slot.toLong))
    nativeCallSite.call(Operation.Serialize, buffers.length)
    serializedStates.pointTo(nativeCallSite.resultColumnsAddress)
    buffers.indices.foreach { row =>
      val buffer = buffers(row)
      buffer.serializedState = serializedStates.toByteArray(row)
      buffer.callSite = null
      maxStateBytes = math.max(maxStateBytes, buffer.serializedState.length.toLong)
      slots(buffer.slot) = null
      freeSlots ::= buffer.slot
    }
  }

  /** Writes the input of a call on this one group. */
  private def selectSingleGroup(buffer: AggregationBuffer): Unit = {
    loadIntoGuest(buffer)
    flushRows()
    slotWriter.writeLong(0, buffer.slot.toLong)
  }

  private def flushRows(): Unit = if (pendingRowCount > 0) {
    val rowCount = pendingRowCount
    pendingRowCount = 0
    batchRowLimit = nativeCallSite.callBatch(Operation.Update, rowCount, isSpeculative = false).batchRowLimit
  }
}

private object AggregateCallSite {

  /** An update is not retried after a timeout, so a sudden sequence of slow rows must not be one long call. */
  final val MaxPendingRows = 256

  /** Spark's hash aggregation keeps 128 groups before it starts to sort. */
  final val InitialSlotCount = 256

  final val UnknownSize = -1L
  final val SmallStateBytes = 256L
  final val SerializationBatchSize = 64

  /** If evicted groups keep being reloaded, slots are added up to about this much state. */
  final val MaxResidentBytes = 16L << 20
}
