"""Generates random queries. A seed produces the same query in every dialect."""

import random
from dataclasses import dataclass, replace

from .tables import COLUMNS, PARTITION_COUNT, ROW_COUNT

JOIN_TYPES = ["INNER", "INNER", "LEFT", "RIGHT", "FULL", "LEFT SEMI", "LEFT ANTI"]
JOIN_HINTS = ["BROADCAST", "BROADCAST", "MERGE", "SHUFFLE_HASH", "SHUFFLE_REPLICATE_NL", None]

#: A join's right side is reduced to one row for each key if the result could otherwise be larger.
MAX_ROW_COUNT = 4 * ROW_COUNT


@dataclass(frozen=True)
class Relation:
    """A query with the columns `k`, `v` and `t`."""

    sql: str
    max_row_count: int = ROW_COUNT
    max_rows_per_key: int = 1
    #: Whether the rows come in one order from one task, so that a LIMIT without ORDER BY is deterministic.
    is_ordered: bool = False

    def select(self, columns, clauses="", **changes):
        return replace(self, sql=f"SELECT {columns} FROM ({self.sql}) {clauses}", **changes)


def choose_settings(seed):
    rng = random.Random(f"settings {seed}")
    codegen = rng.choice(["whole stage"] * 4 + ["expressions", "none"])
    return {
        "spark.sql.adaptive.enabled": rng.random() < 0.5,
        "spark.sql.ansi.enabled": rng.random() < 0.75,
        "spark.sql.autoBroadcastJoinThreshold": rng.choice(["-1", "10m"]),
        "spark.sql.codegen.wholeStage": codegen == "whole stage",
        "spark.sql.codegen.factoryMode": "NO_CODEGEN" if codegen == "none" else "CODEGEN_ONLY",
    }


class QueryGenerator:
    def __init__(self, seed, dialect):
        self.rng = random.Random(seed)
        self.dialect = dialect
        self.can_fail = self.rng.random() < 0.5
        self.has_volatile_call = False

    def generate_query(self):
        """A tree of two to four operators above its scans."""
        return self.generate_relation(self.rng.randint(2, 4)).sql

    def generate_relation(self, depth):
        if depth == 0:
            return self.generate_scan()
        unary = [self.add_projection, self.add_filter, self.add_aggregate] * 2
        unary += [self.add_window, self.add_generator, self.add_generator, self.add_limit, self.add_repartition]
        binary = [self.add_join] * 3 + [self.add_union, self.add_subquery, self.add_subquery, self.add_star_join]
        operator = self.rng.choice(unary + binary)
        child = self.generate_relation(depth - 1)
        if operator in unary:
            return operator(child)
        other = child if self.rng.random() < 0.15 else self.generate_relation(self.rng.randrange(min(depth, 2)))
        return operator(*self.rng.sample([child, other], 2))

    def generate_scan(self):
        partition_filter = f"{self.dialect.divide('p', 2)} = 1"
        columns = ", ".join(COLUMNS)
        return self.rng.choice(
            [
                *[Relation("SELECT k, v, t FROM random_flat", is_ordered=True)] * 4,
                *[Relation("SELECT k, s.v, s.t FROM random_nested", is_ordered=True)] * 2,
                *[Relation("SELECT k, v, t FROM random_bucketed")] * 2,
                Relation("SELECT k, v, t FROM random_partitioned"),
                Relation(f"SELECT k, v, t FROM random_partitioned WHERE {partition_filter}"),
                *[Relation("SELECT k, v, string(k % 9) AS t FROM random_cached", is_ordered=True)] * 2,
                Relation(f"SELECT {columns} FROM range(0, {ROW_COUNT}, 1, 1)", is_ordered=True),
                Relation(f"SELECT {columns} FROM range(0, {ROW_COUNT}, 1, 3)"),
                Relation("SELECT k, v, t FROM random_empty", is_ordered=True),
            ]
        )

    def generate_value(self, value, depth=2):
        """A BIGINT expression of `value`, usually with a call."""
        rng, dialect = self.rng, self.dialect
        if depth > 1 and rng.random() < 0.3:
            value = self.generate_value(value, depth - 1)
        divisor = f"({value} - {rng.choice([0, 1, 2, 700, rng.randrange(ROW_COUNT)])})"
        call = dialect.divide(value, rng.randint(1, 3))
        choices = [call, call, call, dialect.drop_last_digit(value), f"({call} + 1)", value]
        if self.can_fail:
            failing_call = dialect.divide(9000, rng.choice([divisor, value]))
            choices += [
                failing_call,
                dialect.divide_with_panic(9000, value),
                f"(9000 div {divisor})",
                f"if({value} > 2, {failing_call}, 1)",
            ]
        return rng.choice(choices)

    def generate_predicate(self, key="k", value="v"):
        rng = self.rng

        def generate_comparison():
            operand = self.generate_value(rng.choice([key, value, value]))
            tests = ["> 2", "< 900", "% 3 = 0", "% 50 <> 1", "IS NOT NULL", "BETWEEN 1 AND 2000"]
            return f"{operand} {rng.choice(tests)}"

        guard = rng.choice([f"{key} > 200", f"{value} > 2", f"{key} % 7 > 0", f"{value} IS NOT NULL"])
        first, second = generate_comparison(), generate_comparison()
        conjunctions = [f"{guard} AND {first}", f"{first} AND {guard}", f"{first} AND {second}"]
        return rng.choice([first, first, *conjunctions, f"({first} OR {second})"])

    def generate_aggregate(self, value, suffix="", may_count=True):
        """`div 1` makes `count` nullable."""
        function = self.rng.choice([self.dialect.sum, self.dialect.count if may_count else self.dialect.sum])
        return f"({function}({value}){suffix} div 1)"

    def add_projection(self, child):
        rng, dialect = self.rng, self.dialect
        value = self.generate_value("v")
        in_lambda = f"transform(array(v), x -> {self.generate_value('x')})[0]"
        value = rng.choice([value, value, f"{value} + {self.generate_value('k')}", f"coalesce({value}, k)", in_lambda])
        if rng.random() < 0.2:
            value, self.has_volatile_call = f"{value} + {dialect.volatile_zero}", True
        key, text = rng.choice(["k", "k", dialect.divide("k", 1)]), rng.choice(["t", dialect.repeat_twice("t")])
        return child.select(f"{key} AS k, {value} AS v, {text} AS t")

    def add_filter(self, child):
        return child.select("*", f"WHERE {self.generate_predicate()}")

    def add_aggregate(self, child):
        rng = self.rng
        key = rng.choice(["k", "k", "k % 300", "k % 7", self.dialect.divide("k", 2)])
        argument = self.generate_value("v")
        aggregate = rng.choice(
            [
                f"sum({argument})",
                f"max({argument})",
                self.generate_aggregate(argument),
                self.generate_aggregate("v"),
                self.generate_aggregate(f"DISTINCT {argument}"),
                self.generate_aggregate(argument, " FILTER (WHERE v > 2)"),
                # Spark orders two DISTINCT groups by a hash of expression ids, so its own plans vary. This expands one.
                # The expansion exposes `count` as NOT NULL, which no call is, and Spark infers other filters from that.
                f"{self.generate_aggregate('v', may_count=False)} + count(DISTINCT t) FILTER (WHERE v % 5 > 0)",
            ]
        )
        # `max` of a string needs a sort aggregate. Beside a module's aggregate, Spark would choose another operator.
        needs_sort = aggregate.startswith(("sum", "max")) and rng.random() < 0.4
        text = f"max({self.dialect.repeat_twice('t')})" if needs_sort else "string(min(k) % 9)"
        result = self.generate_value(f"({aggregate})") if rng.random() < 0.5 else aggregate
        grouping = rng.choice([*[f"GROUP BY {key}"] * 4, f"GROUP BY ROLLUP ({key})", ""])
        having = f"HAVING {self.generate_value(f'({aggregate})')} > 1" if rng.random() < 0.4 else ""
        columns = f"{key if grouping else 'max(k)'} AS k, {result} AS v, {text} AS t"
        return Relation(f"SELECT {columns} FROM ({child.sql}) {grouping} {having}", ROW_COUNT + 1, 2)

    def add_window(self, child):
        rng = self.rng
        partition = f"PARTITION BY {rng.choice(['k % 40', self.dialect.divide('k', 100)])}"
        argument = self.generate_value("v")
        value = rng.choice(
            [
                self.generate_aggregate(argument, f" OVER ({partition})"),
                self.generate_aggregate(argument, f" OVER ({partition} ORDER BY k)"),
                f"max({argument}) OVER ({partition})",
                f"(rank() OVER ({partition} ORDER BY {argument}) div 1)",
            ]
        )
        return child.select(f"k, {value} AS v, t", is_ordered=False)

    def add_generator(self, child):
        rng = self.rng
        rows = self.dialect.generate_up_to(f"pmod({rng.choice(['k', 'v', self.generate_value('v')])}, 3)")
        return child.select(
            f"k, {rng.choice(['v + n', 'n div 1', 'v'])} AS v, t",
            f"LATERAL VIEW {rng.choice(['', '', 'OUTER'])} {rows} AS n",
            max_row_count=2 * child.max_row_count,
            max_rows_per_key=2 * child.max_rows_per_key,
            # `inline` reads on past a LIMIT and can fail there, which a table function is documented not to.
            is_ordered=child.is_ordered and not self.can_fail,
        )

    def add_limit(self, child):
        limit = self.rng.choice([1, 10, 50, 4500])
        is_unsorted = self.rng.random() < 0.7 and child.is_ordered
        order = "" if is_unsorted else f"ORDER BY {self.rng.choice(['', self.generate_value('v') + ', '])}k, v, t"
        return child.select("*", f"{order} LIMIT {limit}", max_row_count=limit, is_ordered=is_unsorted)

    def add_repartition(self, child):
        hint = self.rng.choice(["REPARTITION(3)", "REPARTITION(4, k)", "REPARTITION(k)", "COALESCE(1)", None])
        if hint is None:
            return child.select("*", f"DISTRIBUTE BY {self.generate_value('v')}", is_ordered=False)
        return child.select(f"/*+ {hint} */ *", is_ordered=False)

    def add_union(self, left, right):
        return Relation(
            f"({left.sql}) {self.rng.choice(['UNION ALL'] * 4 + ['UNION', 'EXCEPT', 'INTERSECT'])} ({right.sql})",
            left.max_row_count + right.max_row_count,
            left.max_rows_per_key + right.max_rows_per_key,
        )

    def add_join(self, left, right):
        rng = self.rng
        join_type, hint = rng.choice(JOIN_TYPES), rng.choice(JOIN_HINTS)
        condition = f"{rng.choice(['a.k', 'a.k', self.dialect.divide('a.k', 1)])} = b.k"
        if hint == "SHUFFLE_REPLICATE_NL" or rng.random() < 0.15:
            # A nested loop, so one side must be small.
            right, condition = right.select("*", "WHERE k BETWEEN 1 AND 6"), "a.k - b.k = 0"
        if left.max_row_count * right.max_rows_per_key > MAX_ROW_COUNT:
            right = Relation(f"SELECT k, max(v) AS v, string(k % 9) AS t FROM ({right.sql}) GROUP BY k")
        if rng.random() < 0.3:
            condition += f" AND {self.generate_predicate('b.k', '(a.v + b.v)')}"
        value = "a.v" if join_type.startswith("LEFT ") else rng.choice(["a.v", "b.v", "(a.v + b.v)"])
        return Relation(
            f"SELECT {f'/*+ {hint}(b) */' if hint else ''} a.k, {self.generate_value(value)} AS v, a.t "
            f"FROM ({left.sql}) a {join_type} JOIN ({right.sql}) b ON {condition}",
            left.max_row_count * right.max_rows_per_key + right.max_row_count,
            left.max_rows_per_key * right.max_rows_per_key,
        )

    def add_star_join(self, dimension, _):
        """Joins on a partition column, for dynamic partition pruning."""
        value = self.generate_value("v")
        aggregate = self.rng.choice([f"sum({value})", self.generate_aggregate(value)])
        keys = f"SELECT k, {aggregate} AS v FROM ({dimension.sql}) WHERE k < {PARTITION_COUNT - 2} GROUP BY k"
        if "range(" in dimension.sql:
            # Spark prunes only on a comparison, and can fold the WHERE clause into a range's `if` through `div`.
            keys += " HAVING count(*) > 0"
        return Relation(
            "SELECT /*+ BROADCAST(b) */ a.k, a.v + b.v AS v, a.t "
            f"FROM random_partitioned a JOIN ({keys}) b ON a.p = b.k"
        )

    def add_subquery(self, outer, inner):
        rng = self.rng
        aggregate = self.generate_aggregate(self.generate_value("b.v"))
        matches = f"FROM ({inner.sql}) b WHERE b.k = a.k"
        scalar = rng.choice([f"(SELECT {aggregate} FROM ({inner.sql}) b)", f"(SELECT {aggregate} {matches})"])
        lateral = ("k, n AS v, t", f", LATERAL (SELECT {aggregate} AS n {matches})")
        columns, clauses = rng.choice(
            [
                (f"k, {self.generate_value('v')} + {scalar} AS v, t", ""),
                ("*", f"WHERE {self.generate_value('v')} > {scalar}"),
                ("*", f"WHERE {self.generate_value('v')} IN (SELECT {self.generate_value('k')} FROM ({inner.sql}))"),
                ("*", f"WHERE k NOT IN (SELECT {self.generate_value('v')} FROM ({inner.sql}) WHERE v > 800)"),
                (
                    "*",
                    f"WHERE {rng.choice(['', 'NOT'])} EXISTS (SELECT 1 {matches} AND {self.generate_value('b.v')} > 2)",
                ),
                # Spark rejects a lateral subquery that is not deterministic.
                *([] if self.has_volatile_call else [lateral]),
            ]
        )
        return outer.select(columns, f"a {clauses}", is_ordered=False)
