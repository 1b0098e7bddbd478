#[sparkwasm::udf]
fn f(out: &mut sparkwasm::Text, x: &str) {
    out.push_str(x);
}

fn main() {}
