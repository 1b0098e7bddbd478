struct Point {
    x: f64,
}

#[sparkwasm::udf]
fn f(x: f64) -> Point {
    Point { x }
}

fn main() {}
