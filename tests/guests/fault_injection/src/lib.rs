//! Functions that trap, exceed limits or access the environment, for the sandbox tests.

mod secrets;

use std::collections::HashMap;
use std::hint::black_box;
use std::sync::atomic::{AtomicBool, Ordering};

use sparkwasm::{aggregate, udf, udtf};

/// Set during `inject_fault`, so it stays set in an instance that trapped.
static IS_POISONED: AtomicBool = AtomicBool::new(false);

/// Returns `2 * value`, or -1 if the instance is reused after a trap.
#[udf]
fn double_value(value: i64) -> i64 {
    if IS_POISONED.load(Ordering::Relaxed) { -1 } else { 2 * value }
}

/// Triggers the named `fault`. For any other name, returns `double_value(value)`.
#[udf]
fn inject_fault(fault: &str, value: i64) -> i64 {
    let was_poisoned = IS_POISONED.swap(true, Ordering::Relaxed);
    match fault.trim() {
        "panic" => panic!("on purpose"),
        "abort" => std::process::abort(),
        // SAFETY: none. The address is outside the memory, and the sandbox must trap.
        "wild read" => _ = black_box(unsafe { (0xffff_fff0 as *const u64).read_volatile() }),
        "recursion" => _ = black_box(recurse(value)),
        "recursion with locals" => _ = black_box(recurse_with_locals(&[0; 4096])),
        "loop" => loop_forever(),
        "logged loop" => {
            println!("looping on {value}");
            loop_forever()
        }
        "allocation" => loop {
            black_box(Vec::<u8>::with_capacity(1 << 20).leak());
        },
        "fallible allocation" => _ = black_box(black_box(&mut Vec::<u8>::new()).try_reserve(1 << 30)),
        "huge vector" => _ = black_box(Vec::<u64>::with_capacity(black_box(1 << 29))),
        "huge map" => _ = black_box(HashMap::<u64, u64>::with_capacity(black_box(1 << 29))),
        _ => {}
    }
    IS_POISONED.store(was_poisoned, Ordering::Relaxed);
    double_value(value)
}

#[inline(never)]
fn recurse(depth: i64) -> i64 {
    black_box(recurse as fn(i64) -> i64)(depth + 1) ^ depth
}

#[inline(never)]
fn recurse_with_locals(outer: &[u8; 4096]) -> u8 {
    let inner = black_box(*outer);
    black_box(recurse_with_locals as fn(&[u8; 4096]) -> u8)(&inner) ^ inner[0]
}

fn loop_forever() -> ! {
    loop {
        black_box(());
    }
}

/// Allocates and frees `mebibytes` MiB.
#[udf]
fn allocate(mebibytes: i64) -> i64 {
    black_box(Vec::<u8>::with_capacity((mebibytes as usize) << 20)).capacity() as i64 >> 20
}

#[udf]
fn text_of_size(size: i64) -> String {
    "x".repeat(size as usize)
}

/// Returns its argument, after most of a second if that is negative.
#[udf]
fn spin_if_negative(value: i64) -> i64 {
    (0..if value < 0 { 600_000_000 } else { 0 }).for_each(|step| _ = black_box(step));
    value
}

#[udf]
fn slice(text: &str, start: i64, end: i64) -> String {
    text[start as usize..end as usize].into()
}

#[udf]
fn print_lines(text: &str, count: i64) -> i64 {
    (0..count).for_each(|line| println!("{text} {line}"));
    count
}

#[udf]
fn is_isolated(path: &str) -> bool {
    std::fs::read(path).is_err() && std::env::var("PATH").is_err() && std::env::args().next().is_none()
}

#[udtf]
fn infinite_rows(first: i64) -> impl Iterator<Item = i64> {
    println!("looping on {first}");
    first..
}

#[udtf]
fn inject_fault_in_rows(fault: &str) -> impl Iterator<Item = i64> {
    let fault = fault.to_owned();
    (0..3).map(move |value| inject_fault(&fault, value))
}

struct InjectFaultInGroups(i64);

#[aggregate]
impl InjectFaultInGroups {
    fn new() -> Self {
        Self(0)
    }

    fn update(&mut self, fault: &str) {
        self.0 += inject_fault(fault, 1);
    }

    fn merge(&mut self, other: Self) {
        self.0 += other.0;
    }

    fn save(&self) -> Vec<u8> {
        self.0.to_le_bytes().into()
    }

    fn load(serialized: &[u8]) -> anyhow::Result<Self> {
        Ok(Self(i64::from_le_bytes(serialized.try_into()?)))
    }

    fn finish(&self) -> i64 {
        self.0
    }
}
