package org.apache.spark.sql.sparkwasmshims

import scala.collection.convert.{DecorateAsJava, DecorateAsScala}

import org.apache.spark.SparkRuntimeException
import org.apache.spark.sql.{AnalysisException, SparkSession, SparkSessionExtensions}
import org.apache.spark.sql.catalyst.expressions

/** What differs in Spark 3.5 and Scala 2.12. */
object Shims extends DecorateAsScala with DecorateAsJava {
  val SparkLine = "3.5"

  def getExtensions(session: SparkSession): SparkSessionExtensions = session.extensions

  trait NullIntolerant extends expressions.NullIntolerant

  def isNullIntolerant(expression: expressions.Expression): Boolean =
    expression.isInstanceOf[expressions.NullIntolerant]
}

abstract class RuntimeExceptionShim(condition: ErrorCondition) extends SparkRuntimeException(condition.message, None)

abstract class AnalysisExceptionShim(condition: ErrorCondition, cause: Option[Throwable])
    extends AnalysisException(condition.message, cause = cause)
