struct Scale(i32);

#[sparkwasm::udf]
fn f(#[state] scale: &Scale) -> i32 {
    scale.0
}

fn main() {}
