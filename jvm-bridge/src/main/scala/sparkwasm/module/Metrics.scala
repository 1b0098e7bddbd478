package sparkwasm.module

import org.apache.spark.SparkContext
import org.apache.spark.util.{AccumulatorV2, LongAccumulator}

import sparkwasm.jni.Statistics

/** One function's statistics, as named accumulators, which the Spark UI shows for each stage and task. */
final class Metrics(context: SparkContext, label: String) extends Serializable {
  private val rows = context.longAccumulator(s"$label rows")
  private val micros = context.longAccumulator(s"$label time in wasm (µs)")
  private val errors = context.longAccumulator(s"$label errors turned to NULL")
  private val panics = context.longAccumulator(s"$label panics")
  private val peakKiB = new MaxAccumulator
  context.register(peakKiB, s"$label peak memory (KiB)")

  def add(statistics: Statistics): Unit = synchronized {
    Seq[(LongAccumulator, Long)](
      rows -> statistics.rowCount,
      micros -> statistics.nanoseconds / 1000,
      errors -> (statistics.errorCount + statistics.panicCount),
      panics -> statistics.panicCount
    ).foreach { case (accumulator, amount) => accumulator.add(amount) }
    peakKiB.add(statistics.peakMemoryBytes >> 10)
  }
}

private final class MaxAccumulator extends AccumulatorV2[Long, Long] {
  private var maximum = 0L

  override def isZero: Boolean = maximum == 0
  override def value: Long = maximum
  override def reset(): Unit = maximum = 0
  override def add(amount: Long): Unit = maximum = math.max(maximum, amount)
  override def merge(other: AccumulatorV2[Long, Long]): Unit = add(other.value)

  override def copy(): MaxAccumulator = {
    val copy = new MaxAccumulator
    copy.add(maximum)
    copy
  }
}
