package org.apache.spark.sql.sparkwasmshims

import scala.collection.convert.{AsJavaExtensions, AsScalaExtensions}

import org.apache.spark.SparkRuntimeException
import org.apache.spark.sql.{classic, AnalysisException, SparkSession, SparkSessionExtensions}
import org.apache.spark.sql.catalyst.expressions.Expression

/** What differs in Spark 4 and Scala 2.13. */
object Shims extends AsScalaExtensions with AsJavaExtensions {
  val SparkLine = "4"

  def getExtensions(session: SparkSession): SparkSessionExtensions =
    session.asInstanceOf[classic.SparkSession].extensions

  trait NullIntolerant extends Expression {
    override def nullIntolerant: Boolean = true
  }

  def isNullIntolerant(expression: Expression): Boolean = expression.nullIntolerant
}

abstract class RuntimeExceptionShim(condition: ErrorCondition)
    extends SparkRuntimeException(condition.name, condition.parameters, null, Array.empty, "")

abstract class AnalysisExceptionShim(condition: ErrorCondition, cause: Option[Throwable])
    extends AnalysisException(
      condition.message,
      None,
      None,
      cause,
      Some(condition.name),
      condition.parameters,
      Array.empty
    )
