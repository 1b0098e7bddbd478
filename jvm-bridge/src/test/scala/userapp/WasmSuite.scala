package userapp

import org.apache.spark.sql._
import org.apache.spark.sql.functions.{col, lit}

/** Outside the package `sparkwasm`, and after the imports that users write, so that name shadowing would show. */
class WasmSuite extends sparkwasm.SharedSparkSuite {
  private def evaluate(session: SparkSession, call: Column): Any = session.range(3, 4).select(call).head().get(0)

  test("call takes a name with or without the prefix") {
    val module = sparkwasm.Wasm.register(spark, "builtin:examples", Map("prefix" -> "my_"))
    for (name <- Seq("square", "my_square", "try_square", "try_my_square")) {
      assert(evaluate(spark, module.call(name, col("id"))) == 9L, name)
    }
    assert(evaluate(spark, module.call("square_result", col("id"))) == Row(9L, null))
    assert(intercept[AnalysisException](module.call("my_my_square")).getMessage.contains("no function `my_my_square`"))
  }

  test("a Column of another session fails with the name of its function") {
    val call = sparkwasm.Wasm.register(spark, "builtin:examples").call("square", col("id"))
    val error = intercept[AnalysisException](evaluate(spark.newSession(), call))
    assert(error.getMessage.contains("this session does not have the version of `square`"))
  }

  test("each kind of failure has its exception class and one of Spark's conditions") {
    import sparkwasm.errors._

    val examples = sparkwasm.Wasm.register(spark, "builtin:examples")
    val panic = intercept[WasmPanicException](evaluate(spark, examples.call("square", col("id") * (1L << 40))))
    val returned = intercept[WasmFunctionException](evaluate(spark, examples.call("greet", col("id").cast("string"))))
    assert(Seq(panic, returned).forall(_.getCondition == "USER_RAISED_EXCEPTION"))

    val text = sparkwasm.Wasm.register(spark, "builtin:text", Map("timeout" -> "100ms", "resultSize" -> "8"))
    val longText = functions.repeat(col("id").cast("string"), 200000)
    val slowCall = text.call("damerau_distance", longText, lit("ab" * 100000))
    val timeout = intercept[WasmCallTimeoutException](evaluate(spark, slowCall))
    assert((timeout.getCondition, timeout.getSqlState) == (("FAILED_EXECUTE_UDF", "39000")))

    val small = sparkwasm.Wasm.register(spark, "builtin:examples", Map("prefix" -> "small_", "resultSize" -> "100"))
    assertThrows[WasmLimitExceededException](evaluate(spark, small.call("shout", longText)))
  }
}
