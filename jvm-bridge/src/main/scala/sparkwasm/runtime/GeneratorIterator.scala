package sparkwasm.runtime

import scala.collection.AbstractIterator

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow
import org.apache.spark.sql.types.StructType
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarBatchRow}

import sparkwasm.vector.{ResultVector, Types, ResultReader}

/** The rows of a table function for one input after another, fetched in batches. A row is valid until `hasNext`. */
final class GeneratorIterator(call: Call) extends AbstractIterator[InternalRow] {
  private[this] val provider = new TableCallSiteProvider(call)
  private[this] val batch = new ResultVector(call.function.resultType)
  private[this] val columns = batch.dataType match {
    case struct: StructType => Array.tabulate(struct.length)(batch.getChild)
    case _                  => Array(batch)
  }
  private[this] val rowView = new ColumnarBatchRow(columns.toArray[ColumnVector])

  /** Spark's views of nested columns lack some types and copy badly, so a row that has one is copied out. */
  private[this] val readers =
    if (columns.exists(it => Types.isNested(it.dataType))) columns.map(new ResultReader(_)) else null

  /** The call site of the current input, while that may have more batches. */
  private[this] var activeCallSite: TableCallSite = _
  private[this] var nextIndex = 0

  def isInUse: Boolean = activeCallSite != null || nextIndex < batch.numRows

  /** The caller writes the arguments to the call site, calls `start`, and releases it. */
  def acquireCallSite(): TableCallSite = provider.acquire()

  /** Discards the remaining rows of the last input. */
  def start(callSite: TableCallSite): Unit = {
    activeCallSite = if (callSite.generate(batch)) callSite else null
    nextIndex = 0
  }

  override def hasNext: Boolean = {
    while (nextIndex == batch.numRows && activeCallSite != null) {
      if (!activeCallSite.generateNext(batch)) activeCallSite = null
      nextIndex = 0
    }
    nextIndex < batch.numRows
  }

  override def next(): InternalRow = {
    if (!hasNext) throw new NoSuchElementException
    rowView.rowId = nextIndex
    nextIndex += 1
    if (readers == null) rowView else new GenericInternalRow(readers.map(_.get(rowView.rowId)))
  }
}
