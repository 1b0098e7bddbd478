//! Declares valid functions, corrupts the declarations, and checks whatever `Declarations` accepts.

use std::collections::HashSet;

use sparkwasm_host::{Declarations, Field, Function, Limits, Settings, TypeId};

use crate::generator::Generator;

const NESTING: u32 = 3;

/// One call from the guest. A function's only attribute is its kind.
#[derive(Clone)]
struct Call {
    is_function: bool,
    name: Vec<u8>,
    attributes: [u32; 5],
}

/// Returns whether the description was accepted.
pub fn check_case(generator: &mut Generator) -> bool {
    let corruption_count = generator.next_below(4);
    let (mut calls, mut expected_fields) = (Vec::new(), Vec::new());
    for _ in 0..=generator.next_below(3) {
        let (name, kind) = generator.choose(&[("f", 0), ("sum_2", 1), ("Rows", 2)]);
        calls.push(Call { is_function: true, name: name.into(), attributes: [kind, 0, 0, 0, 0] });
        let fields: Vec<_> = (0..=generator.next_below(3)).map(|_| generator.next_field("x", NESTING)).collect();
        calls.extend(fields.iter().flat_map(Field::flatten).map(create_field_call));
        expected_fields.push(fields);
    }
    (0..corruption_count).for_each(|_| corrupt(generator, &mut calls));

    let Some(functions) = declare(&calls) else {
        assert!(corruption_count > 0, "a valid description was rejected");
        return false;
    };
    let get_fields = |it: &Function| [&it.parameters[..], std::slice::from_ref(&it.result)].concat();
    let fields: Vec<_> = functions.iter().map(get_fields).collect();
    assert!(corruption_count > 0 || fields == expected_fields);
    let type_ids = fields.iter().flatten().flat_map(Field::flatten).map(|node| node.type_id as u32);
    assert!(
        type_ids.eq(calls.iter().filter(|call| !call.is_function).map(|call| call.attributes[0])),
        "a type was lost"
    );
    fields.iter().flatten().for_each(|field| assert_well_formed(field, 0));
    functions.iter().enumerate().for_each(|(index, function)| assert_callable(index, function, &functions));
    true
}

fn create_field_call(field: &Field) -> Call {
    let attributes = [field.type_id as u32, 0, field.precision.into(), field.scale.into(), field.children.len() as u32];
    Call { is_function: false, name: field.name.clone().into(), attributes }
}

fn corrupt(generator: &mut Generator, calls: &mut Vec<Call>) {
    let index = generator.next_below(calls.len());
    let call = &mut calls[index];
    match generator.next_byte() % 10 {
        0 => {
            call.name =
                generator.choose::<&[u8]>(&[b"", b"F", b"a", b"rows", b"1", b"a\n", b"\xff", &[b'n'; 256]]).into()
        }
        1 => call.name.push(generator.next_byte()),
        2 => call.attributes[0] = (generator.next_byte() % 23).into(),
        3 | 4 => call.attributes[generator.next_below(5)] = generator.next_boundary_value(38),
        5 => call.is_function ^= true,
        6 => calls.insert(index, create_field_call(&Field::new("x", TypeId::List, vec![generator.next_field("x", 0)]))),
        7 => calls.insert(index, calls[generator.next_below(calls.len())].clone()),
        8 => calls.truncate(index + 1),
        _ => calls.swap(index, 0),
    }
}

fn declare(calls: &[Call]) -> Option<Vec<Function>> {
    let mut declarations = Declarations::default();
    for Call { is_function, name, attributes } in calls {
        let docs = [name, &b"\n\x1b[31m"[..]].concat();
        if *is_function {
            declarations.add_function(name, &docs, attributes[0], false)
        } else {
            declarations.add_field(name, *attributes)
        }
        .ok()?;
    }
    let limits = Limits::new(&[("nesting".into(), NESTING.to_string())].into(), &Settings::new()).unwrap();
    declarations.finish(&limits).ok()
}

fn assert_well_formed(field: &Field, depth: u32) {
    assert!(depth <= NESTING && field.name.len() < 256 && !field.name.chars().any(char::is_control));
    let names: Vec<_> = field.children.iter().map(|child| child.name.as_str()).collect();
    match field.type_id {
        TypeId::List => assert_eq!(names, ["element"]),
        TypeId::Map => assert_eq!(names, ["key", "value"]),
        TypeId::Struct => assert_eq!(names.iter().collect::<HashSet<_>>().len(), names.len()),
        _ => assert!(names.is_empty()),
    }
    assert_eq!(field.precision > 0, field.type_id == TypeId::Decimal);
    assert!(field.scale <= field.precision && field.precision <= 38);
    field.children.iter().for_each(|child| assert_well_formed(child, depth + 1));
}

fn assert_callable(index: usize, function: &Function, all: &[Function]) {
    assert_eq!(function.index as usize, index);
    assert!(matches!(function.name.as_bytes(), [b'a'..=b'z' | b'A'..=b'Z', ..]) && function.name.len() < 256);
    assert!(function.name.bytes().all(|byte| byte == b'_' || byte.is_ascii_alphanumeric()));
    assert!(!function.docs.contains('\x1b'));
    for other in all.iter().filter(|other| other.name.eq_ignore_ascii_case(&function.name)) {
        assert_eq!((&other.name, other.kind), (&function.name, function.kind));
    }
    for wildcard in
        function.result.flatten().iter().filter(|node| matches!(node.type_id, TypeId::Any | TypeId::AnyStruct))
    {
        assert!(function.parameters.iter().flat_map(Field::flatten).any(|node| node.type_id == wildcard.type_id));
    }
}
