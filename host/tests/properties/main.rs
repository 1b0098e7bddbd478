//! The properties that `host/fuzz` searches at length, on a few thousand seeded inputs.

mod descriptions;
mod generator;
mod results;

use generator::Generator;

const CASE_COUNT: u64 = 20_000;

/// `check_case` returns whether the host accepted the case. Both outcomes must be common, or little was tested.
fn check_seeded(check_case: fn(&mut Generator) -> bool) {
    let accepted = (0..CASE_COUNT).filter(|&seed| {
        let mut bytes = [0; 1024];
        fastrand::Rng::with_seed(seed).fill(&mut bytes);
        std::panic::catch_unwind(|| check_case(&mut Generator(&bytes))).unwrap_or_else(|_| panic!("seed {seed} failed"))
    });
    let accepted = accepted.count() as u64;
    assert!((CASE_COUNT / 10..CASE_COUNT * 9 / 10).contains(&accepted), "{accepted} of {CASE_COUNT} were accepted");
}

#[test]
fn a_result_is_accepted_exactly_if_the_reference_reader_accepts_it() {
    check_seeded(results::check_case);
}

#[test]
fn a_description_is_accepted_if_uncorrupted_and_only_if_well_formed() {
    check_seeded(descriptions::check_case);
}
