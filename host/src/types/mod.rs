//! Types and signatures, implicit widening, and the choice of an overload for a call.

pub mod argument_type;
mod coercion;
pub mod field;
pub mod function;
pub mod resolve;
pub mod type_id;
pub mod variant;
