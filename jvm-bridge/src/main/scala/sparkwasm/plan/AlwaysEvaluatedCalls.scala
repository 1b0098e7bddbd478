package sparkwasm.plan

import org.apache.spark.sql.catalyst.expressions._

import sparkwasm.expr.WasmCall

/** Finds the deterministic calls that an expression makes for every row. */
private[plan] object AlwaysEvaluatedCalls {

  /** Evaluating one of these before the expression raises no error that the expression would not. */
  def find(expression: Expression): Seq[WasmCall] = collect(expression, ignoreNullShortCircuit = false)

  /** Also finds those that only a NULL or an error skips, as in `a + f(x)`. That suits a batch, which never fails. */
  def findIgnoringNullShortCircuit(expression: Expression): Seq[WasmCall] =
    collect(expression, ignoreNullShortCircuit = true)

  private def collect(expression: Expression, ignoreNullShortCircuit: Boolean): Seq[WasmCall] = {
    val evaluatedChildren = expression match {
      case it: ConditionalExpression                                  => it.alwaysEvaluatedInputs
      case it: HigherOrderFunction                                    => it.arguments.take(1)
      case it @ (_: And | _: Or)                                      => it.children.take(1)
      case it: In                                                     => Seq(it.value)
      case it if ignoreNullShortCircuit                               => it.children
      case it @ (_: WasmCall | _: CreateNamedStruct | _: CreateArray) => it.children
      // Other expressions, such as `try_cast`, may catch their child's error.
      case it @ (_: IsNull | _: IsNotNull | _: Not | _: InSet | _: GetStructField) => it.children
      case it: Cast if it.evalMode != EvalMode.TRY                                 => it.children
      // Operands are evaluated in either order, and a NULL in one skips the other.
      case it @ (_: BinaryOperator | _: StringPredicate | _: StringRegexExpression) if it.children.exists(isConstant) =>
        it.children
      case _ => Nil
    }
    Seq(expression).collect { case call: WasmCall if call.deterministic => call } ++
      evaluatedChildren.flatMap(collect(_, ignoreNullShortCircuit))
  }

  private def isConstant(expression: Expression): Boolean = expression.isInstanceOf[Literal] && !expression.nullable
}
