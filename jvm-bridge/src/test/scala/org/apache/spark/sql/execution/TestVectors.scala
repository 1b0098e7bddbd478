package org.apache.spark.sql.execution

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.execution.vectorized.WritableColumnVector
import org.apache.spark.sql.types.StructType

/** In Spark's package, because `RowToColumnConverter` is private. */
object TestVectors {
  def appendRows(vector: WritableColumnVector, rows: Seq[InternalRow]): Unit = {
    val converter = new RowToColumnConverter(new StructType().add("x", vector.dataType))
    rows.foreach(converter.convert(_, Array(vector)))
  }
}
