#[sparkwasm::udf]
fn f(#[state] x: i32) -> i32 {
    x
}

fn main() {}
