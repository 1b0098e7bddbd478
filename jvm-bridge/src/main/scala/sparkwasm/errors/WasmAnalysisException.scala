package sparkwasm.errors

import org.apache.spark.sql.sparkwasmshims.{AnalysisExceptionShim, ErrorCondition}

import sparkwasm.jni.HostException

/** A module or a call that is rejected before the query runs. */
final class WasmAnalysisException(message: String, cause: Option[Throwable] = None)
    extends AnalysisExceptionShim(ErrorCondition.createUserRaised(message), cause)

private[sparkwasm] object WasmAnalysisException {
  def convertHostErrors[T](body: => T): T =
    try body
    catch { case error: HostException => throw new WasmAnalysisException(error.getMessage) }
}
