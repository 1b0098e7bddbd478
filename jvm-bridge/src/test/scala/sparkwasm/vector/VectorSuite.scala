package sparkwasm.vector

import scala.util.{Random, Using}

import org.apache.spark.sql.Row
import org.apache.spark.sql.catalyst.{CatalystTypeConverters, InternalRow}
import org.apache.spark.sql.types._
import org.scalatest.funsuite.AnyFunSuite

import sparkwasm.jni.{ArgumentType, Field}

/** Test data and writers for the suites of this package. */
abstract class VectorSuite extends AnyFunSuite {
  protected val dataTypes: Seq[DataType] =
    Seq("boolean", "tinyint", "smallint", "int", "bigint", "float", "double", "decimal(9,2)", "decimal(38,2)", "string")
      .flatMap(name => Seq(name, s"array<$name>", s"struct<a:$name,b:array<struct<c:$name>>>", s"map<int,$name>"))
      .map(DataType.fromDDL)

  /** The binding of an argument to a parameter of its own type. */
  protected def toField(dataType: DataType): Field = {
    def convert(it: ArgumentType, index: Int): Field = {
      val children = it.children.zipWithIndex.map((convert _).tupled).toList
      Field(it.name, it.typeId.get, nullable = true, it.precision, it.scale, children, index)
    }
    convert(Types.toArgumentType("x", dataType), 0)
  }

  private[vector] def withWriter[T](field: Field, source: DataType)(body: (ColumnWriter, OffHeapMemory) => T): T =
    Using.resource(new OffHeapMemory)(memory => body(ColumnWriter(new InputBuffers(memory), field, source), memory))

  protected def generateValue(random: Random, dataType: DataType): Any = dataType match {
    case _ if random.nextInt(5) == 0 => null
    case BooleanType                 => random.nextBoolean()
    case ByteType                    => random.nextInt().toByte
    case ShortType                   => random.nextInt().toShort
    case IntegerType                 => random.nextInt()
    case LongType                    => random.nextLong()
    case FloatType                   => random.nextFloat()
    case DoubleType                  => random.nextGaussian()
    case it: DecimalType             =>
      BigDecimal(BigInt(3 * it.precision, random) - BigInt(3 * it.precision, random), 2).bigDecimal
    case it: ArrayType  => Seq.fill(random.nextInt(12))(generateValue(random, it.elementType))
    case it: MapType    => Seq.tabulate(random.nextInt(4))(_ -> generateValue(random, it.valueType)).toMap
    case it: StructType => Row.fromSeq(it.map(field => generateValue(random, field.dataType)))
    case _              => random.nextString(random.nextInt(10))
  }

  protected def toRow(value: Any, dataType: DataType): InternalRow =
    InternalRow(CatalystTypeConverters.createToCatalystConverter(dataType)(value))

  protected def readValues(vector: ResultVector): Seq[Any] = {
    val reader = new ResultReader(vector)
    Seq.tabulate(vector.numRows)(row => CatalystTypeConverters.convertToScala(reader.get(row), vector.dataType))
  }
}
