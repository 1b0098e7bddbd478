package sparkwasm.errors

import org.apache.spark.sql.sparkwasmshims.{ErrorCondition, RuntimeExceptionShim}

import sparkwasm.jni.HostAbi.ErrorKind

/** A call failed while the query ran. There is a subclass for each of the host's error kinds. */
sealed abstract class WasmException(condition: ErrorCondition) extends RuntimeExceptionShim(condition)

/** An argument's value cannot be converted to the parameter's type. */
final class WasmInvalidArgumentException private[errors] (condition: ErrorCondition) extends WasmException(condition)

/** The module cannot be loaded, or it violated the contract. */
final class WasmInvalidModuleException private[errors] (condition: ErrorCondition) extends WasmException(condition)

/** The function, or the module's `#[init]`, returned `Err`. */
final class WasmFunctionException private[errors] (condition: ErrorCondition) extends WasmException(condition)

final class WasmPanicException private[errors] (condition: ErrorCondition) extends WasmException(condition)

/** The guest trapped, or called an import that the sandbox does not provide. */
final class WasmTrapException private[errors] (condition: ErrorCondition) extends WasmException(condition)

/** One call exceeded `spark.sparkwasm.timeout`. */
final class WasmCallTimeoutException private[errors] (condition: ErrorCondition) extends WasmException(condition)

/** Any other limit was exceeded. */
final class WasmLimitExceededException private[errors] (condition: ErrorCondition) extends WasmException(condition)

final class WasmCancelledException private[errors] (condition: ErrorCondition) extends WasmException(condition)

/** The host failed, or the operating system denied it a resource. */
final class WasmInternalException private[errors] (condition: ErrorCondition) extends WasmException(condition)

private[sparkwasm] object WasmException {

  /** `argumentTypes` and `resultType` are in SQL syntax. */
  def create(
      kind: ErrorKind,
      message: String,
      functionName: String,
      argumentTypes: Seq[String],
      resultType: String
  ): WasmException = {
    def userRaised = ErrorCondition.createUserRaised(message)
    def failedUdf = ErrorCondition.createFailedUdf(message, functionName, argumentTypes.mkString(", "), resultType)
    kind match {
      case ErrorKind.Function        => new WasmFunctionException(userRaised)
      case ErrorKind.Panic           => new WasmPanicException(userRaised)
      case ErrorKind.InvalidArgument => new WasmInvalidArgumentException(failedUdf)
      case ErrorKind.InvalidModule   => new WasmInvalidModuleException(failedUdf)
      case ErrorKind.Trap            => new WasmTrapException(failedUdf)
      case ErrorKind.CallTimeout     => new WasmCallTimeoutException(failedUdf)
      case ErrorKind.LimitExceeded   => new WasmLimitExceededException(failedUdf)
      case ErrorKind.Cancelled       => new WasmCancelledException(failedUdf)
      case ErrorKind.Internal        => new WasmInternalException(failedUdf)
    }
  }
}
