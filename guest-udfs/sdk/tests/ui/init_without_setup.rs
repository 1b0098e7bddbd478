struct Scale;

#[sparkwasm::init]
fn scale() -> Scale {
    Scale
}

fn main() {}
