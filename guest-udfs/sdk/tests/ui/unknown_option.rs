#[sparkwasm::udf(pure)]
fn f(x: i32) -> i32 {
    x
}

fn main() {}
