//! Implicit widening: whether an argument can be bound to a parameter, and the conversion that its values then need.

use super::argument_type::{ArgumentType, Literal};
use super::field::{Conversion, Field};
use super::type_id::TypeId;

/// Why an argument cannot be bound, if there is more to say than that the types differ.
pub type TypeMismatch = Option<String>;

// Costs order the overloads that match. A step to the next wider integer costs 1.
const DECIMAL_COST: u32 = 5;
const DOUBLE_COST: u32 = 10;
const FLOAT_COST: u32 = 11;
const LITERAL_NARROWING_COST: u32 = 20;
const WILDCARD_COST: u32 = 50;

/// Binds the arguments of one call to the parameters of one overload.
#[derive(Default)]
pub struct Coercion {
    case_sensitive: bool,
    /// Whether a BIGINT may be bound to a DOUBLE, as [`Conversion::Checked`].
    allow_checked_double: bool,
    pub cost: u32,
    /// The type that each wildcard was bound to, in the order of the parameters.
    wildcards: Vec<(TypeId, Field)>,
}

impl Coercion {
    pub fn for_arguments(case_sensitive: bool) -> Self {
        Self { case_sensitive, allow_checked_double: true, ..Self::default() }
    }

    pub fn bind(&mut self, parameter: &Field, argument: &ArgumentType) -> Result<Field, TypeMismatch> {
        use TypeId::{Any, AnyDecimal, AnyStruct, Decimal, List, Map, Struct};

        check_type_supported(argument)?;
        let (name, conversion) = (parameter.name.clone(), Conversion::Widen);
        let mut bound = Field { name, children: Vec::new(), conversion, metadata: None, ..*parameter };
        match (parameter.type_id, argument.type_id) {
            (Any, _) | (AnyStruct, Some(Struct)) | (AnyDecimal, Some(Decimal)) => {
                bound = Field { name: bound.name, nullable: bound.nullable, ..infer_wildcard_type(argument)? };
                self.cost += if parameter.type_id == AnyDecimal { 1 } else { WILDCARD_COST };
            }
            (AnyStruct, None) => bound.type_id = Struct,
            (AnyDecimal, type_id) if type_id.is_none_or(|type_id| get_integer_type(type_id).is_some()) => {
                (bound.type_id, bound.precision) = (Decimal, 20);
                self.cost += DECIMAL_COST;
            }
            (_, None) => {
                let children = parameter.children.iter().map(|child| self.bind(child, argument));
                bound.children = children.collect::<Result<_, _>>()?;
            }
            (Struct, Some(Struct)) => {
                let children = parameter.children.iter().map(|child| self.bind_by_name(child, argument));
                bound.children = children.collect::<Result<_, _>>()?;
            }
            (List, Some(List)) | (Map, Some(Map)) => {
                let children = parameter.children.iter().zip(&argument.children).map(|(to, from)| self.bind(to, from));
                bound.children = children.collect::<Result<_, _>>()?;
            }
            (_, Some(type_id)) => {
                let cost = self.get_widening_cost(type_id, argument, parameter).ok_or(None)?;
                self.cost += cost;
                bound.conversion =
                    if cost == 0 { Conversion::Identity } else { get_conversion(type_id, bound.type_id) };
            }
        }
        if matches!(parameter.type_id, Any | AnyStruct) {
            self.wildcards.push((parameter.type_id, bound.clone()));
        }
        Ok(bound)
    }

    /// The result's type, once every argument is bound.
    pub fn bind_result(&self, declared: &Field) -> Field {
        let name = declared.name.clone();
        match self.wildcards.iter().find(|(wildcard, _)| *wildcard == declared.type_id) {
            Some((_, bound)) => Field { name, ..bound.clone() },
            None if declared.type_id == TypeId::AnyDecimal => {
                Field { precision: 38, scale: 18, ..Field::new(&name, TypeId::Decimal, Vec::new()) }
            }
            None => {
                let children = declared.children.iter().map(|child| self.bind_result(child)).collect();
                Field { name, children, metadata: None, ..*declared }
            }
        }
    }

    fn bind_by_name(&mut self, field: &Field, argument: &ArgumentType) -> Result<Field, TypeMismatch> {
        let normalize = |name: &str| if self.case_sensitive { name.to_owned() } else { name.to_lowercase() };
        let name = &field.name;
        let matches = argument.children.iter().enumerate().filter(|(_, it)| normalize(&it.name) == normalize(name));
        match matches.collect::<Vec<_>>()[..] {
            [] => Err(Some(format!("the struct has no field `{name}`"))),
            [(source_index, child)] => match self.bind(field, child) {
                Ok(bound) => Ok(Field { source_index, ..bound }),
                Err(reason) => Err(reason.or_else(|| Some(format!("the field `{name}` is {child}, not {field}")))),
            },
            _ => Err(Some(format!("the struct has more than one field `{name}`"))),
        }
    }

    /// `None` if `source`, the id of `argument`, does not widen to `target`.
    fn get_widening_cost(&self, source: TypeId, argument: &ArgumentType, target: &Field) -> Option<u32> {
        use TypeId::{Decimal, Float32, Float64, Int8, Int16, Int32, Int64};

        let is_literal_within = |bound: f64| argument.literal.is_some_and(|it| -bound <= it.min && it.max < bound);
        let integer_digits = target.precision - target.scale;
        match (source, get_integer_type(source), target.type_id, get_integer_type(target.type_id)) {
            (Decimal, _, Decimal, _) => {
                let fits = argument.scale <= target.scale && argument.precision - argument.scale <= integer_digits;
                fits.then_some(u32::from(target.precision != argument.precision))
            }
            _ if source == target.type_id => Some(0),
            (_, Some(from), _, Some(to)) if from.rank < to.rank => Some(to.rank - from.rank),
            (_, Some(from), _, Some(to)) => {
                let bit_count = 8 << to.rank;
                is_literal_within(2f64.powi(bit_count - 1)).then_some(LITERAL_NARROWING_COST + from.rank - to.rank)
            }
            (_, Some(from), Decimal, _) => {
                let fits = |it: Literal| it.min.abs().max(it.max.abs()) < 10f64.powi(integer_digits.into());
                (from.max_digits <= integer_digits || argument.literal.is_some_and(fits)).then_some(DECIMAL_COST)
            }
            (_, Some(_), Float64, _) => (source != Int64 || self.allow_checked_double).then_some(DOUBLE_COST),
            (Int8 | Int16, _, Float32, _) => Some(FLOAT_COST),
            (Float32, _, Float64, _) => Some(1),
            // SQL parses `0.5` as a decimal.
            (Decimal, _, Float64, _) => argument.literal.map(|_| DOUBLE_COST),
            (Decimal, _, Float32, _) => is_literal_within(f32::MAX.into()).then_some(FLOAT_COST),
            (Int32 | Int64 | Float64, _, Float32, _) => {
                argument.literal.is_some_and(|it| it.fits_float).then_some(LITERAL_NARROWING_COST)
            }
            _ => None,
        }
    }
}

/// Only a constant is bound to a narrower integer, but one such as `second(now())` changes after analysis.
fn get_conversion(source: TypeId, target: TypeId) -> Conversion {
    let is_narrowing = get_integer_type(source).zip(get_integer_type(target)).is_some_and(|(a, b)| a.rank > b.rank);
    let may_round =
        matches!((source, target), (TypeId::Int32 | TypeId::Int64, TypeId::Float32) | (TypeId::Int64, TypeId::Float64));
    if is_narrowing || may_round { Conversion::Checked } else { Conversion::Widen }
}

fn check_type_supported(argument: &ArgumentType) -> Result<(), TypeMismatch> {
    match &argument.unsupported_type {
        Some((name, advice)) => Err(Some(format!("{name} cannot cross into a module; {advice}"))),
        None => Ok(()),
    }
}

/// The type that a wildcard takes from its argument. An untyped NULL is a string, as in Spark.
fn infer_wildcard_type(argument: &ArgumentType) -> Result<Field, TypeMismatch> {
    check_type_supported(argument)?;
    let infer_child = |(source_index, child)| Ok(Field { source_index, ..infer_wildcard_type(child)? });
    let children = argument.children.iter().enumerate().map(infer_child).collect::<Result<_, TypeMismatch>>()?;
    let field = Field::new(&argument.name, argument.type_id.unwrap_or(TypeId::String), children);
    Ok(Field { precision: argument.precision, scale: argument.scale, metadata: argument.metadata.clone(), ..field })
}

#[derive(Clone, Copy)]
struct IntegerType {
    /// The base 2 logarithm of the width in bytes.
    rank: u32,
    max_digits: u8,
}

fn get_integer_type(type_id: TypeId) -> Option<IntegerType> {
    let (rank, max_digits) = match type_id {
        TypeId::Int8 => (0, 3),
        TypeId::Int16 => (1, 5),
        TypeId::Int32 => (2, 10),
        TypeId::Int64 => (3, 19),
        _ => return None,
    };
    Some(IntegerType { rank, max_digits })
}
