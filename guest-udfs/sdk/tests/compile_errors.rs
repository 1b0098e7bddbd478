//! An unsupported signature produces a compile error that suggests a fix.
//!
//! After a change, run with `TRYBUILD=overwrite` and review the diff.

#[test]
fn unsupported_signatures() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
