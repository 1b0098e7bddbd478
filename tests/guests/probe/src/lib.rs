//! Functions that expose the arguments that a module receives, and when it is called.

mod calls;
mod counts;
mod hashing;
mod kinds;
mod values;
