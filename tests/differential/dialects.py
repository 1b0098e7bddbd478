"""Each operation as a wasm call, and as the built-in that provides the expected result."""


class BuiltinDialect:
    """Every result is nullable, as a call's is, so that the optimizer treats the two alike."""

    def divide(self, dividend, divisor):
        return f"({dividend} div {divisor})"

    divide_with_panic = divide

    def drop_last_digit(self, value):
        return f"({value} div 10)"

    def repeat_twice(self, text):
        return f"repeat({text}, 2)"

    def generate_up_to(self, end):
        """`end` is at most 3. Not `explode`, the one generator that Spark removes from a plan if its input is empty."""
        return f"inline(slice(array(struct(0L), struct(1L), struct(2L)), 1, int({end})))"

    volatile_zero = "(bigint(rand() * 9) & 0)"
    sum = "sum"
    count = "count"


class WasmDialect:
    def __init__(self, is_ansi):
        # Without ANSI, `div` gives NULL for a zero divisor.
        self._prefix = "" if is_ansi else "try_"

    def divide(self, dividend, divisor):
        return f"{self._prefix}quotient({dividend}, {divisor})"

    def divide_with_panic(self, dividend, divisor):
        return f"{self._prefix}panicking_quotient({dividend}, {divisor})"

    def drop_last_digit(self, value):
        return f"split_last_digit({value}).high"

    def repeat_twice(self, text):
        return f"repeat_string({text}, 2)"

    def generate_up_to(self, end):
        return f"count_to({end})"

    volatile_zero = "(random_bigint() & 0)"
    sum = "total"
    count = "count_values"
