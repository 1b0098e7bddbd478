#[sparkwasm::udf]
fn f(x: u32) -> i64 {
    x.into()
}

fn main() {}
