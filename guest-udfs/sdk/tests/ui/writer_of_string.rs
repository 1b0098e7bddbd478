#[sparkwasm::udf]
fn f(x: &str, out: &mut String) {
    out.push_str(x);
}

fn main() {}
