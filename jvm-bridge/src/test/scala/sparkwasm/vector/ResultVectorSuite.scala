package sparkwasm.vector

import scala.util.Random

import org.apache.spark.sql.catalyst.InternalRow
import org.apache.spark.sql.catalyst.expressions.UnsafeProjection
import org.apache.spark.sql.types._
import org.apache.spark.unsafe.Platform

class ResultVectorSuite extends VectorSuite {
  private def withView[T](dataType: DataType, values: Seq[Any])(body: ResultVector => T): T =
    withWriter(toField(dataType), dataType) { (writer, memory) =>
      values.zipWithIndex.foreach { case (value, index) => writer.write(index, toRow(value, dataType), 0) }
      body(memory.toResultVector(toField(dataType), dataType, values.size))
    }

  for (dataType <- dataTypes) test(s"appended copies of ${dataType.sql} outlive the guest's memory") {
    val (random, copy) = (new Random(2), new ResultVector(dataType))
    for (lengths <- Seq(Seq(63, 1, 9, 70), Seq(3, 8))) {
      val chunks = lengths.map(Seq.fill(_)(generateValue(random, dataType)))
      copy.clear()
      chunks.foreach(withView(dataType, _)(copy.append))
      assert(readValues(copy) == chunks.flatten)

      val flags = new Array[Byte](copy.numRows + 2)
      copy.markNulls(flags, 2, 1)
      assert(flags.toSeq.map(_ == 1) == Seq(false, false) ++ chunks.flatten.map(_ == null))
    }
  }

  test("nested results have the bytes of Spark's own unsafe format, by which it compares and hashes them") {
    for (dataType <- dataTypes.filter(Types.isNested)) {
      val (random, project) = (new Random(3), UnsafeProjection.create(Array(dataType)))
      val values = Seq.fill(20)(generateValue(random, dataType))
      withView(dataType, values) { vector =>
        val reader = new ResultReader(vector)
        for ((value, row) <- values.zipWithIndex) {
          val expected = project(toRow(value, dataType)).copy()
          assert(project(InternalRow(reader.get(row))) == expected, dataType.sql)
        }
      }
    }
  }

  test("an access out of bounds fails under test") {
    withView(LongType, Seq(1L, 2L)) { vector =>
      assertThrows[AssertionError](vector.getLong(2))
      assertThrows[AssertionError](vector.getLong(-1))
      assertThrows[AssertionError](vector.copyValues(new Array[Long](1), Platform.LONG_ARRAY_OFFSET.toLong))
    }
    withWriter(toField(LongType), LongType)((writer, _) => assertThrows[AssertionError](writer.writeLong(-1, 0)))
  }
}
