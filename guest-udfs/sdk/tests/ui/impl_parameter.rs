#[sparkwasm::udf]
fn f(x: impl ToString) -> String {
    x.to_string()
}

fn main() {}
