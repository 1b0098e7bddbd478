package sparkwasm.api

import scala.util.Try

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.Expression
import org.apache.spark.sql.catalyst.util.{ArrayData, MapData}
import org.apache.spark.sql.types._

import sparkwasm.jni.ArgumentType
import sparkwasm.vector.Types

/** Describes arguments to the host: their types and, for constants, the numbers in them. */
private[api] object ArgumentTypes {
  def describe(argument: Expression): ArgumentType = {
    val argumentType = Types.toArgumentType("", argument.dataType)
    if (!argument.foldable || !containsNumbers(argument.dataType)) argumentType
    // A constant that cannot be evaluated yet, or at all, is bound by its type alone.
    else Try(addNumbers(argumentType, argument.dataType, Seq(argument.eval()))).getOrElse(argumentType)
  }

  private def containsNumbers(dataType: DataType): Boolean =
    dataType.isInstanceOf[NumericType] || Types.getChildTypes(dataType).exists(containsNumbers)

  private def addNumbers(argumentType: ArgumentType, dataType: DataType, values: Seq[Any]): ArgumentType =
    if (dataType.isInstanceOf[NumericType]) {
      val numbers = values.collect { case it: Decimal => it.toDouble; case it: Number => it.doubleValue }
      // JSON has no other numbers.
      argumentType.copy(literal = Some(numbers.filter(java.lang.Double.isFinite)))
    } else {
      val children = Types.getChildTypes(dataType).zipWithIndex.map { case (childType, index) =>
        val childValues = values.filter(_ != null).flatMap(getChildValues(_, index, childType))
        addNumbers(argumentType.children(index), childType, childValues)
      }
      argumentType.copy(children = children)
    }

  private def getChildValues(value: Any, index: Int, childType: DataType): Seq[Any] = value match {
    case array: ArrayData => array.toObjectArray(childType).toSeq
    case map: MapData     => getChildValues(if (index == 0) map.keyArray() else map.valueArray(), 0, childType)
    case struct           => Seq(struct.asInstanceOf[InternalRow].get(index, childType))
  }
}
