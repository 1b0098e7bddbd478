#[derive(sparkwasm::Record)]
struct Point<T> {
    x: T,
}

fn main() {}
