package sparkwasm.vector

import org.apache.spark.sql.types._

import sparkwasm.jni.{ArgumentType, Field}
import sparkwasm.jni.HostAbi.TypeId

/** Converts between Spark's types and the contract's. */
private[sparkwasm] object Types {
  private val atomicTypes: Map[TypeId, DataType] = Map(
    TypeId.Boolean -> BooleanType,
    TypeId.Int8 -> ByteType,
    TypeId.Int16 -> ShortType,
    TypeId.Int32 -> IntegerType,
    TypeId.Int64 -> LongType,
    TypeId.Float32 -> FloatType,
    TypeId.Float64 -> DoubleType,
    TypeId.String -> StringType,
    TypeId.Binary -> BinaryType,
    TypeId.Date -> DateType,
    TypeId.Timestamp -> TimestampType,
    TypeId.TimestampNtz -> TimestampNTZType,
    TypeId.Months -> YearMonthIntervalType(),
    TypeId.Micros -> DayTimeIntervalType()
  )
  private val atomicTypeIds = atomicTypes.map(_.swap)

  /** Everything is nullable: what a module declares is not relied on. */
  def toSparkType(field: Field): DataType = field.typeId match {
    case TypeId.Decimal => DecimalType(field.precision, field.scale)
    case TypeId.List    => ArrayType(toSparkType(field.children.head))
    case TypeId.Map     => MapType(toSparkType(field.children.head), toSparkType(field.children(1)))
    case TypeId.Struct  => StructType(field.children.map(child => StructField(child.name, toSparkType(child))))
    case typeId         => field.metadata.fold(atomicTypes(typeId))(DataType.fromDDL)
  }

  def toArgumentType(name: String, dataType: DataType): ArgumentType = {
    val base = ArgumentType(name, findTypeId(dataType))
    def withChildren(names: String*) =
      base.copy(children = names.zip(getChildTypes(dataType)).map { case (name, child) => toArgumentType(name, child) })

    dataType match {
      case NullType | _: CharType | _: VarcharType => base
      case _ if base.typeId.isEmpty                => base.copy(unsupportedType = Some(describeUnsupported(dataType)))
      case it: DecimalType                         => base.copy(precision = it.precision, scale = it.scale)
      case _: ArrayType                            => withChildren("element")
      case _: MapType                              => withChildren("key", "value")
      case it: StructType                          => withChildren(it.map(_.name): _*)
      // A `Value` result has its argument's type, with the collation or the interval's fields.
      case _ => base.copy(metadata = Some(dataType).filterNot(atomicTypeIds.contains).map(_.sql))
    }
  }

  def getChildTypes(dataType: DataType): Seq[DataType] = dataType match {
    case it: ArrayType  => Seq(it.elementType)
    case it: MapType    => Seq(it.keyType, it.valueType)
    case it: StructType => it.map(_.dataType)
    case _              => Nil
  }

  /** The bytes that a value takes in a column, or 0 if that varies. */
  def getWidth(dataType: DataType): Int = findTypeId(dataType).fold(0)(_.width)

  def isNested(dataType: DataType): Boolean = dataType match {
    case _: ArrayType | _: MapType | _: StructType => true
    case _                                         => false
  }

  def containsFloats(dataType: DataType): Boolean =
    dataType == FloatType || dataType == DoubleType || getChildTypes(dataType).exists(containsFloats)

  private def findTypeId(dataType: DataType): Option[TypeId] = dataType match {
    case _: CharType | _: VarcharType => Some(TypeId.String)
    case _: StringType                => Some(TypeId.String)
    case _: YearMonthIntervalType     => Some(TypeId.Months)
    case _: DayTimeIntervalType       => Some(TypeId.Micros)
    case it: DecimalType              => Some(TypeId.Decimal).filter(_ => it.scale >= 0)
    case _: ArrayType                 => Some(TypeId.List)
    case _: MapType                   => Some(TypeId.Map)
    case _: StructType                => Some(TypeId.Struct)
    case other                        => atomicTypeIds.get(other)
  }

  /** The type's name, and what to pass instead. */
  private def describeUnsupported(dataType: DataType): (String, String) = dataType.typeName match {
    case "vector"                       => ("VECTOR", "pass vector_to_array(...), from pyspark.ml.functions")
    case "variant"                      => ("VARIANT", "pass to_json(...), or CAST(... AS STRING)")
    case name if name.startsWith("geo") => (dataType.sql, "pass st_asbinary(...)")
    case _                              => (dataType.simpleString.toUpperCase, "pass CAST(... AS STRING)")
  }
}
