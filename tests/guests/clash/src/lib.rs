/// Has the same name as a Spark built-in function.
#[sparkwasm::udf]
fn length(text: &str) -> i64 {
    text.len() as i64
}
