#[derive(sparkwasm::Record)]
struct Point {
    x: f64,
}

#[sparkwasm::udf]
fn f(point: &Point) -> f64 {
    point.x
}

fn main() {}
