package sparkwasm.exec

import scala.collection.mutable.ArrayBuffer

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.{GenericInternalRow, JoinedRow, UnsafeProjection, UnsafeRow}
import org.apache.spark.unsafe.Platform

import sparkwasm.runtime.AggregationBuffer
import sparkwasm.expr.WasmAggregate

/**
 * Hashes rows into groups until it is full, emits them all as serialized states, and starts again. A key may therefore
 * be emitted more than once, and the aggregation after the shuffle merges those.
 */
private final class GroupTable(keyProjection: UnsafeProjection, functions: Array[WasmAggregate]) {
  import GroupTable._

  private[this] var capacity = MinGroupCount
  private[this] var useHashAggregation = true

  /** Returns rows of keys and states. It leaves the rest of `rows` unread once sorting them would be better. */
  def aggregate(rows: Iterator[InternalRow]): Iterator[InternalRow] =
    Iterator.continually(()).takeWhile(_ => useHashAggregation && rows.hasNext).flatMap(_ => aggregateUntilFull(rows))

  private def aggregateUntilFull(rows: Iterator[InternalRow]): Iterator[InternalRow] = {
    val entries = ArrayBuffer.empty[Entry]
    val inputBytes = insertRows(entries, rows)
    val states =
      functions.indices.map(it => functions(it).provider.serializeAll(entries.map(_.buffers(it)).toArray)).toArray

    val serializedBytes = states.map(_.foldLeft(0L)(_ + _.length)).sum
    val areStatesSmall = serializedBytes <= SmallStateBytes * entries.size
    useHashAggregation = isGuestMemoryWithinLimit && (areStatesSmall || serializedBytes <= inputBytes)
    capacity = if (areStatesSmall) math.min(2 * capacity, MaxGroupCount) else MinGroupCount

    val (joined, stateRow) = (new JoinedRow, new GenericInternalRow(functions.length))
    Iterator.tabulate(entries.length) { entry =>
      states.indices.foreach(function =>
        stateRow.update(function, functions(function).stateFormat.encode(states(function)(entry)))
      )
      joined(entries(entry).key, stateRow)
    }
  }

  /** A state may take far more memory in its guest than it does once serialized. */
  private def isGuestMemoryWithinLimit: Boolean = functions.forall(_.provider.getPeakMemory <= MaxGuestBytes)

  /** Returns the size in bytes of the rows that it consumed. */
  private def insertRows(entries: ArrayBuffer[Entry], rows: Iterator[InternalRow]): Long = {
    val buckets = new Array[Entry](4 * capacity)
    var inputRowCount, inputBytes = 0L
    var hasCapacity = true
    while (hasCapacity && rows.hasNext) {
      val row = rows.next().asInstanceOf[UnsafeRow]
      val rowKey = keyProjection(row)
      val bucket = getBucketIndex(rowKey, buckets.length)
      var entry = buckets(bucket)
      while (entry != null && entry.key != rowKey) entry = entry.next
      if (entry == null) {
        val buffers = new Array[AggregationBuffer](functions.length)
        buffers.indices.foreach(it => buffers(it) = functions(it).createAggregationBuffer())
        entry = new Entry(rowKey.copy(), buffers, buckets(bucket))
        buckets(bucket) = entry
        entries += entry
      }
      var index = 0
      while (index < functions.length) {
        functions(index).update(entry.buffers(index), row)
        index += 1
      }
      inputRowCount += 1
      inputBytes += row.getSizeInBytes
      // States can grow with their input. Only as many as Spark would hold may grow without bound.
      hasCapacity = entries.length < capacity && (entries.length < MinGroupCount ||
        inputBytes < MaxInputBytes && (inputRowCount % MemoryCheckIntervalRows != 0 || isGuestMemoryWithinLimit))
    }
    inputBytes
  }
}

private object GroupTable {
  final class Entry(val key: UnsafeRow, val buffers: Array[AggregationBuffer], val next: Entry)

  final val MinGroupCount = 128
  final val MaxGroupCount = 16384

  /** For one group's serialized states. A row of this size for each input costs no more to shuffle than to sort. */
  final val SmallStateBytes = 256L
  final val MaxGuestBytes = 32L << 20
  final val MemoryCheckIntervalRows = 1024
  final val MaxInputBytes = 16L << 20

  /** Hashes a word at a time. The row's own hash would take longer than the rest of a lookup. */
  def getBucketIndex(key: UnsafeRow, bucketCount: Int): Int = {
    var hash = 0L
    var offset = 0
    while (offset < key.getSizeInBytes) {
      val word = Platform.getLong(key.getBaseObject, key.getBaseOffset + offset)
      hash = (java.lang.Long.rotateLeft(hash, 26) ^ word) * 0x9e3779b97f4a7c15L
      offset += 8
    }
    ((hash >>> 32) * bucketCount >>> 32).toInt
  }
}
