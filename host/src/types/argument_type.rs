use std::fmt::{self, Display};

use serde::Deserialize;

use super::field::Field;
use super::type_id::TypeId;

/// The type of an argument, before it is bound to a parameter.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ArgumentType {
    pub name: String,
    /// `None` for an untyped NULL, and for an `unsupported_type`.
    pub type_id: Option<TypeId>,
    pub precision: u8,
    pub scale: u8,
    pub children: Vec<ArgumentType>,
    /// In JSON, the constant's numbers.
    pub literal: Option<Literal>,
    /// What the caller's type has beyond its id, such as a collation. The host only passes it on.
    pub metadata: Option<String>,
    /// For a type that no module can take: its name, and advice on what to pass instead.
    pub unsupported_type: Option<(String, String)>,
}

/// The range of the numbers in a constant, which may fit a narrower type than their own.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(from = "Vec<f64>")]
pub struct Literal {
    pub(super) min: f64,
    pub(super) max: f64,
    pub(super) fits_float: bool,
}

impl Literal {
    /// With `allow_rounding`, any number within the range of a FLOAT fits one.
    pub fn new(numbers: impl IntoIterator<Item = f64>, allow_rounding: bool) -> Self {
        let mut literal = Self { min: 0.0, max: 0.0, fits_float: true };
        for number in numbers.into_iter().filter(|number| number.is_finite()) {
            let rounded = number as f32;
            literal.min = literal.min.min(number);
            literal.max = literal.max.max(number);
            literal.fits_float &= if allow_rounding { rounded.is_finite() } else { f64::from(rounded) == number };
        }
        literal
    }
}

impl From<Vec<f64>> for Literal {
    fn from(numbers: Vec<f64>) -> Self {
        Self::new(numbers, false)
    }
}

impl From<&Field> for ArgumentType {
    fn from(field: &Field) -> Self {
        Self {
            name: field.name.clone(),
            type_id: Some(field.type_id),
            precision: field.precision,
            scale: field.scale,
            children: field.children.iter().map(Self::from).collect(),
            ..Self::default()
        }
    }
}

impl Display for ArgumentType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let children = self.children.iter().map(|child| (child.name.as_str(), child));
        match (self.type_id, &self.unsupported_type) {
            (Some(type_id), _) => type_id.write_sql(f, (self.precision, self.scale), children),
            (None, Some((name, _))) => f.write_str(name),
            (None, None) => f.write_str("VOID"),
        }
    }
}
