#[sparkwasm::udf]
fn f(x: &str, out: &mut sparkwasm::Text) -> i32 {
    out.push_str(x);
    1
}

fn main() {}
