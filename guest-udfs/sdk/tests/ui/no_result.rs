#[sparkwasm::udf]
fn f(x: i32) {
    let _ = x;
}

fn main() {}
