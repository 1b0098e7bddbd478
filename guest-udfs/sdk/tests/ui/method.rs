struct Scale(i32);

impl Scale {
    #[sparkwasm::udf]
    fn f(&self, x: i32) -> i32 {
        self.0 * x
    }
}

fn main() {}
