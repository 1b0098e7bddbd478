package sparkwasm.jni

import sparkwasm.jni.HostAbi.{Conversion, ErrorMode, FunctionKind, ReferenceKind, TypeId}

// The host's structures, as they cross in JSON. The Rust types of the same names document them.

final case class Field(
    name: String,
    typeId: TypeId,
    nullable: Boolean = false,
    precision: Int = 0,
    scale: Int = 0,
    children: List[Field] = Nil,
    sourceIndex: Int = 0,
    conversion: Conversion = Conversion.Identity,
    metadata: Option[String] = None
)

/** The host's `Function`. */
final case class Overload(
    index: Int,
    name: String,
    docs: String,
    kind: FunctionKind,
    volatile: Boolean,
    stateVersion: Long,
    parameters: List[Field],
    result: Field,
    signature: String
)

final case class Description(
    name: String,
    sha256: String,
    label: String,
    fingerprint: String,
    contract: String,
    imports: List[String],
    functions: List[Overload]
)

final case class ArgumentType(
    name: String,
    typeId: Option[TypeId],
    precision: Int = 0,
    scale: Int = 0,
    children: Seq[ArgumentType] = Nil,
    literal: Option[Seq[Double]] = None,
    metadata: Option[String] = None,
    unsupportedType: Option[(String, String)] = None
)

final case class ResolveRequest(
    name: String,
    arguments: Seq[ArgumentType],
    caseSensitive: Boolean,
    returnType: Option[ArgumentType]
)

final case class Binding(
    functionIndex: Int,
    name: String,
    kind: FunctionKind,
    volatile: Boolean,
    arguments: List[Field],
    result: Field,
    stateOwner: StateOwner
)

final case class StateOwner(name: String, version: Long, parameterTypes: String, overloadParameterTypes: List[String])

final case class AliasedFunction(name: String, alias: String, kind: FunctionKind)

final case class Variant(name: String, function: AliasedFunction, errorMode: ErrorMode)

final case class Reference(kind: ReferenceKind, location: String, moduleName: String)

final case class Statistics(
    rowCount: Long,
    nanoseconds: Long,
    errorCount: Long,
    panicCount: Long,
    peakMemoryBytes: Long
)

/** Holds config values, so it is never printed. */
final case class LoadRequest(
    name: String,
    options: Map[String, String],
    session: Map[String, String],
    ceilings: Map[String, String],
    secretNames: List[String],
    fileNames: List[String]
) {
  override def toString: String = s"LoadRequest($name)"
}
