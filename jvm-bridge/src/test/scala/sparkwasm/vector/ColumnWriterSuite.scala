package sparkwasm.vector

import scala.util.Random

import org.apache.spark.sql.catalyst.expressions.UnsafeProjection
import org.apache.spark.sql.execution.TestVectors
import org.apache.spark.sql.execution.vectorized.{OffHeapColumnVector, OnHeapColumnVector}
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.types.UTF8String

import sparkwasm.jni.Field
import sparkwasm.jni.HostAbi.{Conversion, TypeId}

class ColumnWriterSuite extends VectorSuite {
  test("strings have Arrow's layout") {
    withWriter(toField(StringType), StringType) { (writer, memory) =>
      writer.writeString(0, UTF8String.fromString("é"))
      writer.writeNull(1)
      writer.writeString(2, UTF8String.fromString("a"))
      assert(memory.readBytes(0, 1) == Seq(0xfd))
      assert(memory.readBytes(1, 16) == Seq(0, 2, 2, 3).flatMap(Seq(_, 0, 0, 0)))
      assert(memory.readBytes(2, 3) == Seq(0xc3, 0xa9, 0x61))
      writer.clearNulls()
      assert(memory.readBytes(0, 1) == Seq(0xff))
    }
  }

  test("a decimal is rescaled to a 128-bit integer") {
    val field = Field("x", TypeId.Decimal, precision = 30, scale = 2, conversion = Conversion.Widen)
    withWriter(field, DecimalType(3, 1)) { (writer, memory) =>
      writer.writeDecimal(0, Decimal("-1.5"))
      assert(memory.readBytes(2, 16) == (256 - 150) +: Seq.fill(15)(0xff))
    }
  }

  test("a checked conversion rejects a value that it would change") {
    for (
      (typeId, largest) <- Seq(TypeId.Int8 -> 127L, TypeId.Int32 -> Int.MaxValue.toLong, TypeId.Float64 -> (1L << 53))
    ) {
      withWriter(Field("x", typeId, conversion = Conversion.Checked), LongType) { (writer, _) =>
        writer.writeLong(0, largest)
        val error = intercept[IllegalArgumentException](writer.writeLong(0, largest + 1))
        assert(error.getMessage.startsWith("InvalidArgument: argument `x`"))
      }
    }
  }

  test("writeVector stops at the first row past maxBytes") {
    val vector = new OnHeapColumnVector(10, StringType)
    (0 until 10).foreach(vector.putByteArray(_, new Array[Byte](100)))
    withWriter(toField(StringType), StringType)((writer, _) => assert(writer.writeVector(vector, 0, 10, 250) == 3))
  }

  for (dataType <- dataTypes) test(s"${dataType.sql} is read back from every kind of source") {
    val (random, field, schema) = (new Random(1), toField(dataType), new StructType().add("x", dataType))
    val values = Seq.fill(150)(generateValue(random, dataType))
    val rows = values.map(toRow(_, dataType))

    for (source <- Seq(rows.iterator, rows.iterator.map(UnsafeProjection.create(schema)))) {
      withWriter(field, dataType) { (writer, memory) =>
        source.zipWithIndex.foreach { case (row, index) => writer.write(index, row, 0) }
        assert(readValues(memory.toResultVector(field, dataType, values.size)) == values)
      }
    }
    for (vector <- Seq(new OnHeapColumnVector(8, dataType), new OffHeapColumnVector(8, dataType))) {
      TestVectors.appendRows(vector, rows)
      withWriter(field, dataType) { (writer, memory) =>
        for ((start, count) <- Seq((0, 150), (3, 70), (149, 1))) {
          writer.clearNulls()
          assert(writer.writeVector(vector, start, count, Long.MaxValue) == count)
          assert(readValues(memory.toResultVector(field, dataType, count)) == values.slice(start, start + count))
        }
      }
      vector.close()
    }
  }
}
