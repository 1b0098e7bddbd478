#[sparkwasm::udf(name = "my-function")]
fn f(x: i32) -> i32 {
    x
}

fn main() {}
