package sparkwasm.runtime

import java.nio.{ByteBuffer, ByteOrder}
import java.nio.charset.StandardCharsets.US_ASCII
import java.util.Arrays

import sparkwasm.jni.HostAbi.ErrorKind

/**
 * Puts the function's name, state version and overload before the bytes that it serializes, so that a query restarted
 * from a checkpoint never gives one function another's state. docs/architecture.md has the format.
 */
private[sparkwasm] final class StateFormat(function: BoundFunction) {
  import StateFormat._

  private[this] val owner = function.binding.stateOwner

  /** The header up to its last field, which is the hash of the overload's parameter types. */
  private[this] val prefix = allocate(NameOffset + owner.name.length)
    .put(Magic)
    .put(FormatVersion)
    .putInt(owner.version.toInt)
    .put(owner.name.length.toByte)
    .put(owner.name.getBytes(US_ASCII))
    .array
  private[this] val header = createHeader(owner.parameterTypes)

  /** Types that no overload has any more are this one's own, from before a new version of the module changed them. */
  private[this] val otherOverloads =
    owner.overloadParameterTypes.filter(_ != owner.parameterTypes).map(types => types -> createHeader(types))

  def encode(state: Array[Byte]): Array[Byte] = {
    val encoded = Arrays.copyOf(header, header.length + state.length)
    System.arraycopy(state, 0, encoded, header.length, state.length)
    encoded
  }

  /** Bytes with no header are from a checkpoint that has none, and count as version 1 of any function. */
  def decode(encoded: Array[Byte]): Array[Byte] =
    if (startsWith(encoded, prefix)) {
      otherOverloads.foreach { case (types, otherHeader) =>
        if (startsWith(encoded, otherHeader)) throw createMismatchError(s"its overload for ($types)")
      }
      Arrays.copyOfRange(encoded, header.length, encoded.length)
    } else if (!startsWith(encoded, Magic) && owner.version == 1) encoded
    else throw createMismatchError(describeWriter(encoded))

  private def createHeader(parameterTypes: String): Array[Byte] =
    allocate(prefix.length + 4).put(prefix).putInt(parameterTypes.hashCode).array

  private def createMismatchError(writer: String) = function.createError(
    ErrorKind.InvalidArgument,
    s"version ${owner.version} of the aggregate `${owner.name}` cannot read a stored state of $writer; " +
      "restart the query with the function that wrote its checkpoint, or with a new checkpointLocation"
  )
}

private object StateFormat {
  private val Magic = 0xff.toByte +: "spwasm".getBytes(US_ASCII)
  private val FormatVersion = 1.toByte
  private val StateVersionOffset = Magic.length + 1
  private val NameOffset = StateVersionOffset + 5

  private def allocate(size: Int): ByteBuffer = ByteBuffer.allocate(size).order(ByteOrder.LITTLE_ENDIAN)

  private def startsWith(bytes: Array[Byte], prefix: Array[Byte]): Boolean = {
    var index = 0
    while (index < prefix.length && index < bytes.length && bytes(index) == prefix(index)) index += 1
    index == prefix.length
  }

  private def describeWriter(encoded: Array[Byte]): String =
    if (!startsWith(encoded, Magic)) "version 1"
    else if (encoded.length < NameOffset || encoded(Magic.length) != FormatVersion) "a newer release of sparkwasm"
    else {
      val version = ByteBuffer.wrap(encoded).order(ByteOrder.LITTLE_ENDIAN).getInt(StateVersionOffset)
      val name = new String(encoded.slice(NameOffset, NameOffset + (encoded(NameOffset - 1) & 0xff)), US_ASCII)
      s"version ${Integer.toUnsignedString(version)} of `$name`"
    }
}
