#[sparkwasm::udf]
fn f(x: &str) -> usize {
    x.len()
}

fn main() {}
