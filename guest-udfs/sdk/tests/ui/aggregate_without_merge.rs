struct Sum(i64);

#[sparkwasm::aggregate]
impl Sum {
    fn new() -> Self {
        Self(0)
    }

    fn update(&mut self, x: i64) {
        self.0 += x;
    }
}

fn main() {}
