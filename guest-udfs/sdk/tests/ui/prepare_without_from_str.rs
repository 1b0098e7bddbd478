struct Pattern(i32);

#[sparkwasm::udf]
fn f(#[prepare] pattern: &Pattern) -> i32 {
    pattern.0
}

fn main() {}
