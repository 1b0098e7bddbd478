package sparkwasm.vector

import java.lang.reflect.Field

import scala.util.Try

import org.apache.spark.sql.execution.datasources.parquet.ParquetDictionary
import org.apache.spark.sql.execution.vectorized.{OnHeapColumnVector, WritableColumnVector}
import org.apache.spark.sql.vectorized.{ColumnVector, ColumnarArray}

/**
 * The private parts of Spark's column vectors, whose public getters copy. Where a build of Spark lacks one, a method
 * returns null and the caller reads value by value.
 */
private[sparkwasm] object VectorInternals {
  private val nullsField = findField(classOf[OnHeapColumnVector], "nulls")
  private val dataFields = Array("float", "int", "long", "double", "byte", "short")
    .map(name => findField(classOf[OnHeapColumnVector], s"${name}Data"))
  private val vectorField = findField(classOf[ColumnarArray], "data")
  private val offsetField = findField(classOf[ColumnarArray], "offset")
  private val dictionaryField = findField(classOf[WritableColumnVector], "dictionary")
  private val parquetField = findField(classOf[ParquetDictionary], "dictionary")
  private val isAccessible =
    !(dataFields ++ Seq(nullsField, vectorField, offsetField, dictionaryField, parquetField)).contains(null)

  /** The primitive array that holds the vector's first `rowCount` values. */
  def getValueArray(vector: ColumnVector, rowCount: Int): AnyRef = vector match {
    // A column that a file lacks is all NULL by a flag, not by its arrays.
    case it: OnHeapColumnVector if isAccessible && !it.hasDictionary && !it.isAllNull =>
      var index = 0
      var data: AnyRef = null
      while (data == null && index < dataFields.length) {
        data = dataFields(index).get(it)
        index += 1
      }
      if (data != null && java.lang.reflect.Array.getLength(data) >= rowCount) data else null
    case _ => null
  }

  /** For a vector that has a value array: 1 for each NULL, 0 otherwise. */
  def getNullFlags(vector: ColumnVector): Array[Byte] = nullsField.get(vector).asInstanceOf[Array[Byte]]

  def getVector(array: ColumnarArray): ColumnVector =
    if (isAccessible) vectorField.get(array).asInstanceOf[ColumnVector] else null

  def getOffset(array: ColumnarArray): Int = if (isAccessible) offsetField.getInt(array) else 0

  /** What a vector's ids refer to. It stays the same object for a whole row group. */
  def getDictionary(vector: ColumnVector): AnyRef = vector match {
    case it: WritableColumnVector if isAccessible && it.hasDictionary =>
      dictionaryField.get(it) match {
        case parquet: ParquetDictionary => parquetField.get(parquet)
        case _                          => null
      }
    case _ => null
  }

  private def findField(owner: Class[_], name: String): Field = Try {
    val field = owner.getDeclaredField(name)
    field.setAccessible(true)
    field
  }.getOrElse(null)
}
