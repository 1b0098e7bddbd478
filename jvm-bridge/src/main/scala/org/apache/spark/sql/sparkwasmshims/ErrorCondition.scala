package org.apache.spark.sql.sparkwasmshims

/**
 * One of Spark 4's own error conditions. Its clients look a condition up to format it, and fail on an unknown one.
 * Spark 3.5 has none with free text, and gets `message` alone.
 */
final case class ErrorCondition(name: String, parameters: Map[String, String], message: String)

object ErrorCondition {
  def createUserRaised(message: String): ErrorCondition =
    ErrorCondition("USER_RAISED_EXCEPTION", Map("errorMessage" -> message), message)

  def createFailedUdf(message: String, functionName: String, signature: String, result: String): ErrorCondition = {
    val parameters =
      Map("functionName" -> s"`$functionName`", "signature" -> signature, "result" -> result, "reason" -> message)
    ErrorCondition("FAILED_EXECUTE_UDF", parameters, message)
  }
}
