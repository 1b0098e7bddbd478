fn main() {
    // wasmtime's signal handlers stay installed, so unloading the library would kill the JVM at
    // its next null check.
    if std::env::var("CARGO_CFG_TARGET_OS").as_deref() == Ok("linux") {
        println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    }
}
