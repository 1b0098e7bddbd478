package sparkwasm.exec

import scala.collection.mutable

import org.apache.spark.sql.execution.metric.SQLMetric
import org.slf4j.LoggerFactory

import sparkwasm.runtime.BoundFunction

/** Shows whether one operator's calls stay on the batch path: in its metrics, and in the executor's log. */
private[exec] final class BatchReporter(batchedRows: SQLMetric, fallbackRows: SQLMetric) extends Serializable {
  import BatchReporter._

  def countRows(rowCount: Int, isBatched: Boolean): Unit =
    (if (isBatched) batchedRows else fallbackRows) += rowCount.toLong

  /** Logs a function's first fallback in this operator and process. A metric's id is the same in every task. */
  def logFallback(function: BoundFunction, cause: => String): Unit = if (isFirstFallback(batchedRows.id, function)) {
    logger.warn(s"a batch of $function falls back to one call for each row, which is slower: $cause")
  }
}

private object BatchReporter {
  private val MaxLoggedCount = 4096
  private val logger = LoggerFactory.getLogger(classOf[WasmBatchExec])
  private val logged = mutable.LinkedHashSet.empty[(Long, String)]

  private def isFirstFallback(operatorId: Long, function: BoundFunction): Boolean = logged.synchronized {
    if (logged.size == MaxLoggedCount) logged -= logged.head
    logged.add((operatorId, function.toString))
  }
}
