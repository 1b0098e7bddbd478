package sparkwasm.api.connect

import com.fasterxml.jackson.annotation.{JsonSubTypes, JsonTypeInfo}
import com.fasterxml.jackson.core.JacksonException

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.jni.Json

/** What `sparkwasm/connect.py` sends as JSON. */
@JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "type")
@JsonSubTypes(
  Array(
    new JsonSubTypes.Type(value = classOf[RegisterRequest], name = "register"),
    new JsonSubTypes.Type(value = classOf[UploadRequest], name = "upload"),
    new JsonSubTypes.Type(value = classOf[ListFunctionsRequest], name = "listFunctions")
  )
)
private[connect] sealed trait ConnectRequest

private[connect] final case class RegisterRequest(reference: String, options: Map[String, String])
    extends ConnectRequest

private[connect] final case class UploadRequest(reference: String, destination: String) extends ConnectRequest

private[connect] final case class ListFunctionsRequest() extends ConnectRequest

private[connect] object ConnectRequest {

  /** Any change to the requests, the replies or `ColumnCalls` increments this. */
  val ProtocolVersion = 1

  def checkVersion(clientVersion: BigInt): Unit = if (clientVersion != ProtocolVersion) {
    val (comparison, outdated) = if (clientVersion > ProtocolVersion) ("newer", "server's jar") else ("older", "client")
    throw new WasmAnalysisException(
      s"this client's sparkwasm is $comparison than the Spark Connect server's: it sends version $clientVersion of " +
        s"the protocol, and the server has version $ProtocolVersion; upgrade the $outdated"
    )
  }

  def parse(json: String): ConnectRequest =
    try Json.read(json, classOf[ConnectRequest])
    catch {
      // Jackson's message may quote config values.
      case _: JacksonException =>
        throw new WasmAnalysisException(s"the request is not valid in version $ProtocolVersion of sparkwasm's protocol")
    }
}
