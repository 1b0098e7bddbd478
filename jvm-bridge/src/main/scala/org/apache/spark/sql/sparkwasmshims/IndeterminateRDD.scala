package org.apache.spark.sql.sparkwasmshims

import scala.reflect.ClassTag

import org.apache.spark.{Partition, Partitioner, TaskContext}
import org.apache.spark.rdd.{DeterministicLevel, RDD}

/** Its parent's elements, declared indeterminate. It is in Spark's package because `DeterministicLevel` is private. */
final class IndeterminateRDD[T: ClassTag](input: RDD[T]) extends RDD[T](input) {
  override val partitioner: Option[Partitioner] = firstParent[T].partitioner

  override def compute(partition: Partition, context: TaskContext): Iterator[T] =
    firstParent[T].iterator(partition, context)

  override protected def getPartitions: Array[Partition] = firstParent[T].partitions
  override protected def getOutputDeterministicLevel: DeterministicLevel.Value = DeterministicLevel.INDETERMINATE
}
