package sparkwasm.module

import java.nio.charset.StandardCharsets.UTF_8

import org.apache.spark.broadcast.Broadcast

import sparkwasm.jni.{Invoker, Json, LoadRequest}

/**
 * All that a task carries of a module. It keeps the broadcast alive, and prints nothing of config or files.
 *
 * @param id
 *   is unique, so that two registrations never share an instance
 * @param fingerprint
 *   is equal for registrations that give the same results
 */
final class Registration private[module] (
    val id: String,
    label: String,
    private val fingerprint: String,
    payload: Broadcast[Array[Array[Byte]]]
) extends Serializable {

  private[sparkwasm] def createInvoker(): Invoker =
    Invoker.find(id).getOrElse(Registration.loadPayload(id, payload.value))

  override def equals(other: Any): Boolean = other match {
    case it: Registration => fingerprint == it.fingerprint
    case _                => false
  }

  override def hashCode: Int = label.takeRight(8).hashCode
  override def toString: String = label
}

private object Registration {

  /** The request's JSON, the component, and then the files. Every serializer accepts arrays. */
  type Payload = Array[Array[Byte]]

  def createPayload(request: LoadRequest, component: Array[Byte], files: Seq[Array[Byte]]): Payload =
    Array(Json.write(request).getBytes(UTF_8), component) ++ files

  /** The ceilings are those of the process that runs the module. */
  def loadPayload(id: String, payload: Payload): Invoker = {
    val request = Json.read(new String(payload(0), UTF_8), classOf[LoadRequest])
    Invoker.load(id, request.copy(ceilings = Settings.getCeilings), payload(1), payload.drop(2))
  }
}
