package sparkwasm.api.dispatcher

import java.math.{BigDecimal => JavaDecimal}
import java.sql.{Date, Timestamp}
import java.time.{Duration, Instant, LocalDate, LocalDateTime, Period, ZoneId, ZoneOffset}
import java.time.temporal.ChronoUnit.MICROS

import org.apache.spark.sql.Row
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.errors.WasmAnalysisException
import sparkwasm.vector.{ListWriter, ResultVector, StructWriter, Types, ColumnWriter}

/** The values that Spark passes to a Java UDF, and takes from one. */
private[dispatcher] object JavaValues {
  private val Year1900Millis = -2208988800000L

  def inferType(value: Any): DataType = value match {
    case null                      => NullType
    case _: String                 => StringType
    case _: Int                    => IntegerType
    case _: Long                   => LongType
    case _: Double                 => DoubleType
    case _: Float                  => FloatType
    case _: Boolean                => BooleanType
    case _: Short                  => ShortType
    case _: Byte                   => ByteType
    case _: Array[Byte]            => BinaryType
    case it: JavaDecimal           => DecimalType(math.max(it.precision, it.scale), it.scale)
    case _: Date | _: LocalDate    => DateType
    case _: Timestamp | _: Instant => TimestampType
    case _: LocalDateTime          => TimestampNTZType
    case _: Period                 => YearMonthIntervalType()
    case _: Duration               => DayTimeIntervalType()
    case it: Row                   => it.schema
    case it: collection.Map[_, _]  => MapType(inferCommonType(it.keys), inferCommonType(it.values))
    case it: Iterable[_]           => ArrayType(inferCommonType(it))
    case other                     =>
      val advice = if (other.getClass.getName.endsWith("Vector")) "vector_to_array(...)" else "CAST(... AS STRING)"
      throw new WasmAnalysisException(s"a ${other.getClass.getSimpleName} cannot cross into a module; pass $advice")
  }

  def write(writer: ColumnWriter, row: Int, value: Any): Unit = (value, writer) match {
    case (null, _)                       => writer.writeNull(row)
    case (it: String, _)                 => writer.writeString(row, UTF8String.fromString(it))
    case (it: Double, _)                 => writer.writeDouble(row, it)
    case (it: Float, _)                  => writer.writeDouble(row, it.toDouble)
    case (it: JavaDecimal, _)            => writer.writeDecimal(row, Decimal(it))
    case (it: Number, _)                 => writer.writeLong(row, it.longValue)
    case (it: Boolean, _)                => writer.writeBoolean(row, it)
    case (it: Array[Byte], _)            => writer.writeBinary(row, it)
    case (it: Date, _)                   => write(writer, row, it.toLocalDate)
    case (it: LocalDate, _)              => writer.writeLong(row, it.toEpochDay)
    case (it: Timestamp, _)              => write(writer, row, toInstant(it))
    case (it: LocalDateTime, _)          => write(writer, row, it.toInstant(ZoneOffset.UTC))
    case (it: Instant, _)                => writer.writeLong(row, it.getEpochSecond * 1000000 + it.getNano / 1000)
    case (it: Duration, _)               => writer.writeLong(row, it.getSeconds * 1000000 + it.getNano / 1000)
    case (it: Period, _)                 => writer.writeLong(row, it.toTotalMonths)
    case (it: Row, struct: StructWriter) =>
      struct.children.zip(struct.sourceIndices).foreach { case (child, index) => write(child, row, it.get(index)) }
    case (it: collection.Map[_, _], list: ListWriter) => writeElements(list, row, it.keys, it.values)
    case (it: Iterable[_], list: ListWriter)          => writeElements(list, row, it)
    case _ => throw new IllegalStateException(s"a ${value.getClass.getName} was bound to another type")
  }

  /** Reads a result as the type that it was declared to widen to. */
  def read(vector: ResultVector, row: Int, targetType: DataType): AnyRef = {
    def readElements(child: Int) = {
      val childType = Types.getChildTypes(targetType)(child)
      (vector.getOffset(row) until vector.getOffset(row + 1)).map(read(vector.getChild(child), _, childType))
    }
    if (vector.isNullAt(row)) null
    else {
      vector.dataType match {
        case BooleanType      => Boolean.box(vector.getBoolean(row))
        case ByteType         => boxAs(vector.getByte(row), targetType)
        case ShortType        => boxAs(vector.getShort(row), targetType)
        case IntegerType      => boxAs(vector.getInt(row), targetType)
        case LongType         => boxAs(vector.getLong(row), targetType)
        case FloatType        => boxAs(vector.getFloat(row), targetType)
        case DoubleType       => Double.box(vector.getDouble(row))
        case it: DecimalType  => vector.getDecimal(row, it.precision, it.scale).toJavaBigDecimal
        case BinaryType       => vector.getBinary(row)
        case DateType         => LocalDate.ofEpochDay(vector.getInt(row).toLong)
        case TimestampType    => Instant.EPOCH.plus(vector.getLong(row), MICROS)
        case TimestampNTZType =>
          Instant.EPOCH.plus(vector.getLong(row), MICROS).atOffset(ZoneOffset.UTC).toLocalDateTime
        case _: YearMonthIntervalType => Period.ofMonths(vector.getInt(row))
        case _: DayTimeIntervalType   => Duration.of(vector.getLong(row), MICROS)
        case _: ArrayType             => readElements(0)
        case _: MapType               => collection.mutable.LinkedHashMap(readElements(0).zip(readElements(1)): _*)
        case _: StructType            =>
          Row.fromSeq(Types.getChildTypes(targetType).zipWithIndex.map { case (it, field) =>
            read(vector.getChild(field), row, it)
          })
        case _ => vector.getUTF8String(row).toString
      }
    }
  }

  private def boxAs(number: Number, targetType: DataType): AnyRef = targetType match {
    case ShortType      => Short.box(number.shortValue)
    case IntegerType    => Int.box(number.intValue)
    case LongType       => Long.box(number.longValue)
    case FloatType      => Float.box(number.floatValue)
    case DoubleType     => Double.box(number.doubleValue)
    case _: DecimalType => JavaDecimal.valueOf(number.longValue)
    case _              => number
  }

  private def writeElements(writer: ListWriter, row: Int, columns: Iterable[Any]*): Unit = {
    val firstRow = writer.addElements(row, columns.head.size)
    for ((child, elements) <- writer.children.zip(columns); (element, index) <- elements.iterator.zipWithIndex) {
      write(child, firstRow + index, element)
    }
  }

  /** For old dates Spark keeps a Timestamp's fields, in the Julian calendar, rather than its instant. */
  private def toInstant(time: Timestamp): Instant =
    if (time.getTime < Year1900Millis) time.toLocalDateTime.atZone(ZoneId.systemDefault).toInstant else time.toInstant

  private def inferCommonType(values: Iterable[Any]): DataType =
    values.foldLeft[DataType](NullType)((it, next) => mergeTypes(it, inferType(next)))

  /** Values of one column differ in type only by their NULLs and their digits. */
  private def mergeTypes(a: DataType, b: DataType): DataType = (a, b) match {
    case (NullType, _)                    => b
    case (x: DecimalType, y: DecimalType) => if (x.precision >= y.precision) x else y
    case (x: ArrayType, y: ArrayType)     => ArrayType(mergeTypes(x.elementType, y.elementType))
    case (x: MapType, y: MapType) => MapType(mergeTypes(x.keyType, y.keyType), mergeTypes(x.valueType, y.valueType))
    case _                        => a
  }
}
