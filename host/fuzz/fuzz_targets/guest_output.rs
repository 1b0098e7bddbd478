//! Searches for a result or a description that violates the properties in `host/tests`.

#![no_main]

#[path = "../../tests/properties/descriptions.rs"]
mod descriptions;
#[path = "../../tests/properties/generator.rs"]
mod generator;
#[path = "../../tests/properties/results.rs"]
mod results;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut generator = generator::Generator(bytes);
    let check_case = generator.choose(&[results::check_case, descriptions::check_case]);
    check_case(&mut generator);
});
