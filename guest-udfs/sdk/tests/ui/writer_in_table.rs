#[sparkwasm::udtf]
fn f(out: &mut sparkwasm::Text) -> Vec<i32> {
    out.push('a');
    vec![1]
}

fn main() {}
