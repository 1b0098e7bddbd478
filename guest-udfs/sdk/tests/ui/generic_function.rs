#[sparkwasm::udf]
fn f<T>(x: T) -> T {
    x
}

fn main() {}
